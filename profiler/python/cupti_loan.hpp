// Takes CUPTI for a while, so that other tools can have it before and afterwards.
#pragma once

#include <string>

#include "reports/journal/settings.hpp"

namespace gpuwork::python {

/// For the capture that the process has now. Throws NoGpuError with the conflict or the other cause.
void borrow_cupti();

/// Gives the process a capture with a journal in `folder`, until `CaptureLoans::end_journal`.
void begin_journal(const std::string& folder, const journal::CaptureSettings& settings);

/// Holds CUPTI for a scope, with a capture that the sampler leads.
class CuptiLoan {
 public:
  /// With a folder, the capture has a journal there, and may sample instructions.
  explicit CuptiLoan(const std::string& folder = "", bool source = false);
  ~CuptiLoan() { end(); }
  CuptiLoan(const CuptiLoan&) = delete;
  CuptiLoan& operator=(const CuptiLoan&) = delete;

 private:
  void end() const;

  bool has_journal_;
};

}  // namespace gpuwork::python
