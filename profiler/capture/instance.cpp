#include "profiler/capture/instance.hpp"

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "profiler/capture/guard.hpp"
#include "profiler/capture/sudden_ends.hpp"

namespace gpuwork::capture {
namespace {

std::atomic<Capture*> current_capture{nullptr};
std::atomic<bool> being_made{false};

void finish_at_exit() {
  if (Capture* capture = current_capture) guarded([&] { capture->finish(); });
}

void forget_in_child() {
  current_capture = nullptr;
  being_made = false;
}

/// Notes a thread's CPU time as it ends; the timer would miss a short one.
void watch_this_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) {
      if (Capture* capture = current_capture) guarded([&] { capture->thread_ends(gettid()); });
    });
    return made;
  }();
  pthread_setspecific(key, &key);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Capture* make_capture() {
  [[maybe_unused]] static const bool handlers_set =
      pthread_atfork(nullptr, nullptr, forget_in_child) == 0 && std::atexit(finish_at_exit) == 0;
  // Exit handlers run in reverse order, and ours must precede those that CUPTI has just set: so set it again then.
  return new Capture({.journal_folder = variable(journal::kFolderVariable),
                      .settings = journal::decode_settings(variable(journal::kSettingsVariable)),
                      .thread_seen = watch_this_thread,
                      .attached = [] {
                        std::atexit(finish_at_exit);
                        if (Capture* capture = current_capture; capture != nullptr && capture->records())
                          watch_sudden_ends(*capture);
                      }});
}

// A range that is open across a change of captures must not end one of the other's, so each has its own ids.
Capture* make_own_capture(const char* folder, const char* settings, std::int64_t number) {
  return new Capture({.journal_folder = folder,
                      .settings = journal::decode_settings(settings),
                      .thread_seen = watch_this_thread,
                      .attached = [] { std::atexit(finish_at_exit); },
                      .follows_cuda_init = true,
                      .first_range_id = number << 36});
}

class Loans final : public CaptureLoans {
 public:
  const char* borrow(void* const* contexts, std::size_t count) noexcept override {
    Capture* capture = instance();
    return capture != nullptr ? capture->borrow({contexts, count}) : "the recorder ran out of memory";
  }

  void give_back() noexcept override {
    if (Capture* capture = current_capture) guarded([&] { capture->give_back(); });
  }

  bool begin_journal(const char* folder, const char* settings) noexcept override {
    Capture* usual = instance();
    if (usual == nullptr) return false;
    guarded([&] {
      current_capture = make_own_capture(folder, settings, ++journals_);
      usual_ = usual;
    });
    return usual_ != nullptr;
  }

  // The capture is not destroyed, because other threads may still be in it.
  void end_journal() noexcept override {
    Capture* own = current_capture;
    if (own == nullptr || usual_ == nullptr) return;
    guarded([&] { own->retire(); });
    current_capture = std::exchange(usual_, nullptr);
  }

 private:
  Capture* usual_ = nullptr;
  std::int64_t journals_ = 0;
};

}  // namespace

CaptureLoans& loans() noexcept {
  static Loans the_loans;
  return the_loans;
}

Capture* instance() noexcept {
  if (Capture* capture = current_capture) return capture;
  while (being_made.exchange(true)) std::this_thread::yield();
  if (current_capture == nullptr) guarded([] { current_capture = make_capture(); });
  being_made = false;
  return current_capture;
}

}  // namespace gpuwork::capture
