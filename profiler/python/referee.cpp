// `referee`: the order of the calls in a contest between a candidate and a reference, and the ruling.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "profiler/python/cupti_loan.hpp"
#include "profiler/python/operations.hpp"
#include "profiler/python/request.hpp"
#include "profiler/python/unkept_capture.hpp"
#include "profiler/python/watched_calls.hpp"
#include "reports/base/error.hpp"

namespace gpuwork::python {
namespace {

class Contest {
 public:
  Contest(const Json& request, Measurement& measurement, ProcessState& state, Tracing& tracing)
      : measurement_(measurement),
        calls_(request, measurement, state, tracing),
        checker_(
            {stated<double>(request, "tolerance"), stated<double>(request, "rtol"), stated<double>(request, "atol")}),
        rounds_(request.at("iterations").get<std::int64_t>()),
        allowed_host_ns_(stated<double>(request, "host_ns")) {}

  Json run() {
    study_reference();
    for (int i = 0; i < kWarmUpCalls; ++i) warm_up_candidate();
    while (std::ssize(candidate_) < rounds_ && objections_.empty()) play_round();
    if (objections_.empty()) check_host_time(candidate_, reference_, allowed_host_ns_, objections_);
    if (const auto change = change_in_reference())
      objections_.add("changed_reference",
                      "the reference gives another result since the candidate has run: " + *change);
    return ruling();
  }

 private:
  // torch.compile compiles in the first call, and may capture a graph in the second or third.
  static constexpr int kWarmUpCalls = 4;
  static constexpr int kMostTries = 3;

  /// Before the candidate has had a chance to disturb it.
  void study_reference() {
    for (int i = 0; i < kWarmUpCalls; ++i) {
      calls_.step("draw_inputs");
      studied_ = calls_.untimed("reference").values;
      study(studied_);
    }
    calls_.step("keep_inputs");
    if (const auto change = change_in_reference()) {
      throw InputError("the reference does not agree with itself on equal inputs (" + *change +
                       "); take its randomness out, or pass a tolerance");
    }
    while (std::ssize(alone_) < std::max<std::int64_t>(rounds_ / 2, 1)) time_reference_alone();
    if (mean_busy_ns(alone_) == 0) throw InputError("the reference gives the GPU nothing to do");
    if (!checker_.results_vary()) {
      throw InputError(
          "the reference's result is the same for all inputs, so a constant would pass; it must return its outputs, or "
          "write them into its arguments");
    }
  }

  void study(const CallValues& call) {
    require_new_inputs(call);
    checker_.study_reference(call);
    checker_.note_reference(call);
  }

  void time_reference_alone() {
    WatchedCall call;
    for (int tries = 1; tries == 1 || !call.cost.loss.empty(); ++tries) {
      if (tries > kMostTries) throw std::runtime_error("records of the reference were lost (" + call.cost.loss + ")");
      measurement_.undisturbed([&] {
        calls_.step("draw_inputs");
        call = calls_.timed("reference");
      });
    }
    if (!call.cost.late_work.empty()) {
      throw InputError("`" + call.cost.late_work +
                       "` was launched after the reference had returned; no other thread may use the GPU meanwhile");
    }
    study(call.values);
    alone_.push_back(call.cost);
  }

  void require_new_inputs(const CallValues& call) {
    if (seen_inputs_.insert(digest_of(call.inputs_before)).second) return;
    const auto hidden = std::ranges::find(call.inputs_before, false, &HeldValue::readable);
    if (hidden != call.inputs_before.end()) {
      throw InputError(
          fmt::format("the inputs that can be read are the same in two calls, and {} is {}; make_inputs must give new "
                      "arrays, alone or in tuples, lists or dicts",
                      hidden->path, hidden->text));
    }
    throw InputError(
        "make_inputs gave the same values twice, so a cached result would pass; it must draw new ones in each call, "
        "without a fixed seed");
  }

  std::optional<std::string> change_in_reference() {
    calls_.step("recall_inputs");
    Objections differences;
    checker_.check(calls_.untimed("reference").values, studied_, differences);
    return differences.empty() ? std::nullopt : std::optional(differences.all().front().text);
  }

  /// The results are not judged, since an autotuner may run a kernel many times on the same arguments.
  void warm_up_candidate() {
    calls_.step("draw_inputs");
    const WatchedCall call = calls_.untimed("candidate");
    require_new_inputs(call.values);
    checker_.note_candidate(call.values);
    object_to_patches(call);
  }

  /// The candidate goes first, so the right answer is nowhere in memory while it runs.
  void play_round() {
    WatchedCall candidate, reference;
    bool is_timed = false;
    int tries = 0;
    measurement_.undisturbed([&] {
      if (++tries > kMostTries) return;
      calls_.step("draw_inputs");
      candidate = calls_.timed("candidate");
      reference = calls_.timed("reference");
      is_timed = true;
    });
    spoiled_rounds_ += tries - 1;
    if (!is_timed) return objections_.add("untimed", "the candidate keeps running measurements of its own");
    require_new_inputs(candidate.values);
    object_to_patches(candidate);
    object_to_patches(reference);
    checker_.check(candidate.values, reference.values, objections_);
    checker_.note_candidate(candidate.values);
    checker_.note_reference(reference.values);
    count_round(candidate, reference);
  }

  // A candidate that could spoil any round would spoil those in which it is slow.
  void count_round(const WatchedCall& candidate, const WatchedCall& reference) {
    const std::string& loss = candidate.cost.loss.empty() ? reference.cost.loss : candidate.cost.loss;
    if (!loss.empty()) ++spoiled_rounds_;
    if (spoiled_rounds_ >= kMostTries) {
      objections_.add("untimed", loss.empty() ? "the candidate keeps running measurements of its own"
                                              : "records of the candidate's work keep being lost (" + loss + ")");
    }
    if (!loss.empty()) return;
    std::int64_t input_bytes = 0;
    for (const HeldValue& input : candidate.values.inputs_before) input_bytes += std::ssize(input.bytes);
    check_cost(candidate.cost, reference.cost, input_bytes, objections_);
    candidate_.push_back(candidate.cost);
    reference_.push_back(reference.cost);
  }

  void object_to_patches(const WatchedCall& call) {
    if (!call.patched.empty()) objections_.add("patched", "the candidate has changed " + call.patched.front());
  }

  [[nodiscard]] Json ruling() const {
    Json reply{{"reasons", Json::array()}};
    for (const auto& [rule, text] : objections_.all()) reply["reasons"].push_back(fmt::format("{}: {}", rule, text));
    if (!objections_.empty()) return reply;
    // With the shorter of the two, slowing the reference down gains nothing.
    const double reference_ns = std::min(mean_busy_ns(alone_), mean_busy_ns(reference_));
    reply["reference_ns"] = reference_ns;
    reply["candidate_ns"] = mean_busy_ns(candidate_);
    reply["speedup"] = reference_ns / mean_busy_ns(candidate_);
    for (const CallCost& call : candidate_) reply["samples_ns"].push_back(call.busy_ns);
    return reply;
  }

  Measurement& measurement_;
  WatchedCalls calls_;
  ResultChecker checker_;
  const std::int64_t rounds_;
  const std::optional<double> allowed_host_ns_;
  CallValues studied_;  // Of the reference, on the inputs that Python keeps.
  std::set<std::size_t> seen_inputs_;
  std::vector<CallCost> alone_, candidate_, reference_;
  int spoiled_rounds_ = 0;
  Objections objections_;
};

}  // namespace

Json referee(const Json& request, Callback call) {
  if (in_counter_pass())
    throw NoGpuError("the referee cannot time in the pass that reads counters; leave --counters out");
  ProcessState& state = ProcessState::get();
  Measurement measurement(state, call);
  std::optional<CuptiLoan> loan;
  if (measurement.must_borrow_cupti()) loan.emplace();
  CaptureControl* capture = gpuwork_capture_v1();
  if (capture == nullptr) throw std::bad_alloc();
  UnkeptCapture unkept(*capture, !state.is_recorded());
  Tracing tracing(&unkept);
  tracing.start();
  return Contest(request, measurement, state, tracing).run();
}

}  // namespace gpuwork::python
