#include "profiler/capture/pc_sampler.hpp"

#include <array>
#include <utility>

#include "profiler/capture/named_calls.hpp"

/// Calls `function` with a block whose size ends at the field `last`, as in CUPTI 12.9 and 13.0.
#define GPUWORK_SAMPLING(function, Params, last, ...)                              \
  [&] {                                                                            \
    Params block{.size = CUPTI_PCSAMPLING_STRUCT_SIZE(Params, last), __VA_ARGS__}; \
    call_by_name(cupti_, #function, &block);                                       \
  }()

// NOLINTBEGIN(bugprone-sizeof-expression): CUPTI's macro takes the size of a last field, which may be a pointer.
namespace gpuwork::capture {
namespace {

/// A sample every 2^14 cycles of each multiprocessor.
constexpr std::uint32_t kPeriodExponent = 14;
/// What is still on its way when sampling ends must fit into CUPTI's buffer at once.
constexpr std::size_t kInstructionsAtTheEnd = 65'536, kInstructionsAtATime = 4'096;
constexpr int kCollectionsPerWrite = 100;

/// "long_scoreboard" for smsp__pcsamp_warps_issue_stalled_long_scoreboard. Empty for what counts a sample twice.
std::string short_reason(std::string_view name) {
  constexpr std::string_view kBefore = "_stalled_";
  const std::size_t at = name.find(kBefore);
  if (at == std::string_view::npos || name.ends_with("_not_issued")) return "";
  return std::string(name.substr(at + kBefore.size()));
}

}  // namespace

PcSampler::Buffer::Buffer(std::size_t most_instructions, std::size_t reason_count)
    : stalls(most_instructions * reason_count), instructions(most_instructions) {
  for (std::size_t i = 0; i < most_instructions; ++i)
    instructions[i] = {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = stalls.data() + i * reason_count};
  data = {.size = sizeof data, .collectNumPcs = most_instructions, .pPcData = instructions.data()};
}

PcSampler::Sampled::Sampled(CUcontext of, std::map<std::uint32_t, std::string> names)
    : context(of),
      reasons(std::move(names)),
      cuptis(kInstructionsAtTheEnd, reasons.size()),
      ours(kInstructionsAtATime, reasons.size()) {
  for (const auto& [index, name] : reasons) {
    if (!name.empty()) wanted.push_back(index);
  }
}

void PcSampler::warn(const std::string& text) { sink_.write(journal::Warning{{"--source: " + text + "."}}); }

void PcSampler::or_warn(const auto& work) {
  try {
    work();
  } catch (const CuptiError& error) {
    warn(error.what());
  }
}

void PcSampler::add_module(std::string_view cubin) {
  or_warn([&] { code_.add(cubin); });
}

void PcSampler::start(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  or_warn([&] { enable(context); });
}

void PcSampler::pause_for(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  std::vector<CUcontext> paused;
  for (const Sampled& sampled : contexts_) paused.push_back(sampled.context);
  lock.unlock();
  stop(nullptr);
  work();
  for (CUcontext context : paused) start(context);
}

void PcSampler::enable(CUcontext context) {
  GPUWORK_SAMPLING(cuptiPCSamplingEnable, CUpti_PCSamplingEnableParams, ctx, .ctx = context);
  std::size_t count = 0;
  GPUWORK_SAMPLING(cuptiPCSamplingGetNumStallReasons, CUpti_PCSamplingGetNumStallReasonsParams, numStallReasons,
                   .ctx = context, .numStallReasons = &count);
  std::vector<std::uint32_t> indexes(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = texts[i].data();
  GPUWORK_SAMPLING(cuptiPCSamplingGetStallReasons, CUpti_PCSamplingGetStallReasonsParams, stallReasons, .ctx = context,
                   .numStallReasons = count, .stallReasonIndex = indexes.data(), .stallReasons = names.data());
  std::map<std::uint32_t, std::string> reasons;
  for (std::size_t i = 0; i < count; ++i) reasons[indexes[i]] = short_reason(names[i]);

  Sampled& sampled = contexts_.emplace_back(context, std::move(reasons));
  std::array<CUpti_PCSamplingConfigurationInfo, 4> settings{
      {{CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE}}};
  settings[0].attributeData.samplingPeriodData = {kPeriodExponent};
  settings[1].attributeData.stallReasonData = {sampled.wanted.size(), sampled.wanted.data()};
  settings[2].attributeData.samplingDataBufferData = {&sampled.cuptis.data};
  settings[3].attributeData.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS};
  GPUWORK_SAMPLING(cuptiPCSamplingSetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams,
                   pPCSamplingConfigurationInfo, .ctx = context, .numAttributes = settings.size(),
                   .pPCSamplingConfigurationInfo = settings.data());
}

void PcSampler::collect() {
  const std::scoped_lock lock(mutex_);
  for (Sampled& sampled : contexts_) or_warn([&] { drain(sampled); });
  if (++collections_ % kCollectionsPerWrite == 0) write_sums();
}

void PcSampler::drain(Sampled& sampled) {
  CUpti_PCSamplingData& data = sampled.ours.data;
  do {
    data.totalNumPcs = 0;
    GPUWORK_SAMPLING(cuptiPCSamplingGetData, CUpti_PCSamplingGetDataParams, pcSamplingData, .ctx = sampled.context,
                     .pcSamplingData = &data);
    add_up(sampled, data);
  } while (data.totalNumPcs > 0 && data.remainingNumPcs > 0);
}

void PcSampler::add_up(const Sampled& sampled, const CUpti_PCSamplingData& data) {
  lost_samples_ = lost_samples_ || data.hardwareBufferFull != 0 || data.droppedSamples > 0;
  for (std::size_t i = 0; i < data.totalNumPcs; ++i) {
    const CUpti_PCSamplingPCData& instruction = data.pPcData[i];
    if (instruction.functionName == nullptr) continue;
    auto& sums = sums_[{static_cast<std::uint32_t>(instruction.cubinCrc), instruction.functionName}];
    for (std::size_t k = 0; k < instruction.stallReasonCount; ++k) {
      const CUpti_PCSamplingStallReason stall = instruction.stallReason[k];
      const auto reason = sampled.reasons.find(stall.pcSamplingStallReasonIndex);
      if (reason != sampled.reasons.end() && !reason->second.empty() && stall.samples > 0)
        sums[{static_cast<std::int64_t>(instruction.pcOffset), reason->second}] += stall.samples;
    }
  }
}

void PcSampler::stop(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  for (auto sampled = contexts_.begin(); sampled != contexts_.end();) {
    if (context != nullptr && sampled->context != context) {
      ++sampled;
      continue;
    }
    or_warn([&] { drain(*sampled); });
    or_warn([&] {
      GPUWORK_SAMPLING(cuptiPCSamplingDisable, CUpti_PCSamplingDisableParams, ctx, .ctx = sampled->context);
      add_up(*sampled, sampled->cuptis.data);
      lost_samples_ = lost_samples_ || sampled->cuptis.data.remainingNumPcs > 0;
    });
    sampled = contexts_.erase(sampled);
  }
  write_sums();
}

void PcSampler::write_sums() {
  for (const auto& [code, sums] : std::exchange(sums_, {})) {
    for (const auto& [key, samples] : sums) {
      journal::InstructionSamples record{code_.place_of(code.first, code.second, key.first)};
      record.name = {key.second};
      record.value = samples;
      sink_.write(record);
    }
  }
  if (std::exchange(lost_samples_, false)) warn("CUPTI dropped some samples, so the lines' shares may be skewed");
}

}  // namespace gpuwork::capture
// NOLINTEND(bugprone-sizeof-expression)
