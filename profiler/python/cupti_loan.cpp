#include "profiler/python/cupti_loan.hpp"

#include "profiler/capture/control.hpp"
#include "profiler/capture/loans.hpp"
#include "profiler/sampling/cuda/contexts.hpp"
#include "reports/base/error.hpp"

namespace gpuwork::python {

void borrow_cupti() {
  std::vector<void*> handles;
  for (const GpuContext& context : live_contexts()) handles.push_back(context.handle);
  const char* failure = gpuwork_capture_loans_v1()->borrow(handles.data(), handles.size());
  if (failure == nullptr) return;
  std::string text = failure;
  if (text.starts_with("another CUPTI client holds"))
    text += ". Once torch.profiler has run, it keeps CUPTI, unless the process has TEARDOWN_CUPTI=1";
  throw NoGpuError(text);
}

void begin_journal(const std::string& folder, const journal::CaptureSettings& settings) {
  if (!gpuwork_capture_loans_v1()->begin_journal(folder.c_str(), journal::encode_settings(settings).c_str()))
    throw std::bad_alloc();
}

CuptiLoan::CuptiLoan(const std::string& folder, bool source) : has_journal_(!folder.empty()) {
  if (has_journal_) begin_journal(folder, {.source = source});
  try {
    if (CaptureControl* capture = gpuwork_capture_v1()) capture->lead();
    borrow_cupti();
  } catch (...) {
    end();
    throw;
  }
}

void CuptiLoan::end() const {
  CaptureLoans& loans = *gpuwork_capture_loans_v1();
  has_journal_ ? loans.end_journal() : loans.give_back();
}

}  // namespace gpuwork::python
