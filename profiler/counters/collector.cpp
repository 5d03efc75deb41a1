#include "profiler/counters/collector.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/named_calls.hpp"
#include "profiler/counters/driver.hpp"

namespace gpuwork::counters {
namespace {

using CallbackIds = std::initializer_list<CUpti_CallbackId>;

// The runtime's launches reach the driver through these too.
constexpr CallbackIds kLaunchCalls{CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                   CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
                                   CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                   CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
                                   CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
                                   CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
constexpr CallbackIds kGraphCalls{CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz};
constexpr CallbackIds kBeginCaptureCalls{
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph, CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz};
constexpr CallbackIds kEndCaptureCalls{CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
                                       CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz};
constexpr CallbackIds kProfilerCalls{CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop};

bool among(CallbackIds ids, CUpti_CallbackId id) { return std::ranges::find(ids, id) != ids.end(); }

bool succeeded(const CUpti_CallbackData& call) {
  return *static_cast<CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

/// What a launch's entry leaves for its exit.
enum Hold : std::uint8_t { kHoldsNothing, kHoldsShared, kHoldsAlone };

/// CUPTI may launch kernels of its own inside a counted launch.
thread_local bool inside_launch = false;

}  // namespace

Collector::Collector(journal::CounterSettings settings, CountingWindow window)
    : settings_(std::move(settings)),
      window_(std::move(window)),
      journal_(settings_.folder, std::string(journal::kCountersStem) + "-" + std::to_string(getpid())) {}

void Collector::start() {
  try {
    selection_.emplace(settings_);
    cupti_ = capture::load_cupti_for_counters();
    CUpti_SubscriberHandle subscriber = nullptr;
    capture::check(cupti_, cupti_.Subscribe(&subscriber, on_call, this), "cuptiSubscribe");
    subscriber_ = subscriber;
    if (settings_.instructions) {
      instructions_.emplace(cupti_, journal_);
      for (const CUpti_CallbackId id :
           {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
        capture::check(cupti_, cupti_.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id),
                       "cuptiEnableCallback");
    }
    for (const CallbackIds ids : {kLaunchCalls, kGraphCalls, kBeginCaptureCalls, kEndCaptureCalls, kProfilerCalls}) {
      for (const CUpti_CallbackId id : ids) {
        capture::check(cupti_, cupti_.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id),
                       "cuptiEnableCallback");
      }
    }
  } catch (const std::runtime_error& error) {
    given_up_ = true;
    note(error.what());
  }
}

void Collector::stop() {
  given_up_ = true;
  const std::scoped_lock lock(launching_);  // A launch that has been entered must see its exit.
  if (subscriber_ != nullptr) capture::unsubscribe(cupti_, std::exchange(subscriber_, nullptr));
}

void Collector::enter_row(const char* row) {
  const std::scoped_lock lock(bookkeeping_);
  if (selection_ && settings_.in_rows)
    selection_->enter_row(row != nullptr ? std::optional<std::string>(row) : std::nullopt);
}

void Collector::on_call(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  auto& collector = *static_cast<Collector*>(self);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return capture::guarded([&] { collector.on_resource(id, *static_cast<const CUpti_ResourceData*>(data)); });
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  capture::guarded([&] {
    if (among(kLaunchCalls, id)) {
      entering ? collector.before_launch(id, call) : collector.after_launch(call);
    } else if (among(kGraphCalls, id)) {
      if (entering) collector.on_graph_launch();
    } else if (among(kProfilerCalls, id)) {
      if (entering) collector.on_profiler_api(id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
    } else if (among(kBeginCaptureCalls, id)) {
      if (!entering && succeeded(call)) ++collector.open_captures_;
    } else if (!entering && collector.open_captures_ > 0) {
      --collector.open_captures_;
    }
  });
}

void Collector::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& event) {
  if (!instructions_) return;
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) instructions_->let_go(event.context);
  if (id != CUPTI_CBID_RESOURCE_MODULE_LOADED) return;
  if (const std::string_view cubin = capture::loaded_cubin(event); !cubin.empty()) instructions_->add_module(cubin);
}

void Collector::on_graph_launch() {
  std::unique_lock lock(bookkeeping_);
  if (settings_.in_rows || !window_.is_open(journal::now().unix_ns)) return;
  lock.unlock();
  note("kernels inside CUDA graphs are not counted");
}

void Collector::on_profiler_api(bool started) {
  const std::scoped_lock lock(bookkeeping_);
  window_.set_profiler_started(started);
}

std::optional<SelectedLaunch> Collector::admit(const Launch& launch) {
  std::unique_lock lock(bookkeeping_);
  if (!selection_ || !window_.is_open(journal::now().unix_ns)) return std::nullopt;
  const bool had_left_out = selection_->left_out_shapes();
  auto admitted = selection_->admit(launch);
  if (selection_->left_out_shapes() != had_left_out) {
    lock.unlock();
    note("only the first " + std::to_string(Selection::kMostShapes) +
         " launch shapes of a kernel are counted; choose others with --range or --profiler-api");
  }
  return admitted;
}

void Collector::set_clock_running(bool running) {
  const std::scoped_lock lock(bookkeeping_);
  running ? window_.resume_clock(journal::now().unix_ns) : window_.stop_clock(journal::now().unix_ns);
}

void Collector::before_launch(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  *call.correlationData = kHoldsNothing;
  if (inside_launch || given_up_) return;
  std::optional<SelectedLaunch> admitted;
  // A launch into a graph under capture runs nothing, and waiting for the GPU would break the capture.
  if (open_captures_ == 0 && call.context != nullptr) admitted = admit(launch_in(id, call));
  admitted ? launching_.lock() : launching_.lock_shared();
  *call.correlationData = admitted ? kHoldsAlone : kHoldsShared;
  inside_launch = true;
  if (!admitted || given_up_) return;
  counted_ = std::move(*admitted);
  try {
    if (!wait_for_gpu()) return;
    set_clock_running(false);
    begin_counting(call.context);
  } catch (const CuptiError& error) {
    given_up_ = true;
    note(error.what());
  }
}

void Collector::begin_counting(CUcontext context) {
  if (instructions_) {
    instructions_->begin(context);
  } else {
    const DeviceMetrics& metrics = metrics_for(context);
    counted_.cold = counted_.cold && !metrics.memory.empty() && clean_l2_cache();
    session_.emplace(cupti_, context, counted_.cold ? metrics.memory : metrics.all);
  }
  counting_ = true;
}

void Collector::after_launch(const CUpti_CallbackData& call) {
  const std::uint64_t hold = *call.correlationData;
  if (hold == kHoldsNothing) return;
  if (hold == kHoldsAlone) {
    const auto or_note = [this](const auto& work) {
      try {
        work();
      } catch (const CuptiError& error) {
        note(error.what());
      }
    };
    if (std::exchange(counting_, false) && succeeded(call) && wait_for_gpu())
      or_note([&] { write_launch(call.context); });
    if (instructions_) or_note([&] { instructions_->end(); });
    session_.reset();
    set_clock_running(true);
  }
  inside_launch = false;
  hold == kHoldsAlone ? launching_.unlock() : launching_.unlock_shared();
}

const Collector::DeviceMetrics& Collector::metrics_for(CUcontext context) {
  std::uint32_t device = 0;
  capture::check(cupti_, cupti_.GetDeviceId(context, &device), "cuptiGetDeviceId");
  if (const auto found = metrics_.find(device); found != metrics_.end()) return found->second;
  const Chip chip = identify_chip(cupti_, context);
  const std::vector<std::string> defaults = default_metrics(cupti_, chip);
  std::set<std::string> wanted(defaults.begin(), defaults.end());
  wanted.insert(settings_.metrics.begin(), settings_.metrics.end());
  DeviceMetrics made{{cupti_, chip, {wanted.begin(), wanted.end()}}, one_pass_memory_metrics(cupti_, chip)};
  if (made.all.empty()) throw CuptiError("none of the metrics can be collected on " + chip.name);
  std::string lacking;
  for (const std::string& name : made.all.unknown()) {
    if (std::ranges::count(defaults, name) > 0) {
      lacking += (lacking.empty() ? "" : ", ") + name;
    } else {
      note(chip.name + " has no metric " + name +
           "; names need a suffix such as .sum, and `ncu --query-metrics` lists them");
    }
  }
  if (!lacking.empty()) note(chip.name + " does not count " + lacking);
  return metrics_.emplace(device, std::move(made)).first->second;
}

// Each entry is flushed, so that a crash loses no earlier one.
void Collector::write_launch(CUcontext context) {
  if (instructions_) instructions_->write_counts(context);
  if (session_) {
    for (const auto& [name, value] : session_->finish()) journal_.write(journal::CounterValue{{name}, {value}});
  }
  const journal::CountedLaunch launch{{counted_.row}, {counted_.kernel}, counted_.cold};
  const LaunchShape shape = counted_.shape.value_or(LaunchShape{});
  const journal::CountedShape shaped{launch,
                                     shape.grid,
                                     shape.block,
                                     shape.cluster.value_or(std::array<std::int64_t, 3>{}),
                                     shape.registers.value_or(kNone),
                                     shape.shared_bytes.value_or(kNone),
                                     counted_.variant};
  if (instructions_) {
    journal_.write(journal::PatchedLaunch{shaped});
  } else {
    journal_.write(counted_.shape ? journal::Record(shaped) : launch);
  }
  journal_.flush();
}

void Collector::note(const std::string& problem) {
  const std::scoped_lock lock(bookkeeping_);
  if (!noted_.insert(problem).second) return;
  journal_.write(journal::CounterProblem{{problem}});
  journal_.flush();
}

}  // namespace gpuwork::counters
