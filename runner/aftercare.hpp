// Tidies up after a gpuwork that was killed, and so could run no destructor.
#pragma once

#include <sys/types.h>

#include <functional>

namespace gpuwork {

/// A process that sleeps while this object lives, and runs `tidy` if its parent dies first. It has a group and a name
/// of its own, so a kill of our process group, or of everything called gpuwork, passes it by. Make it while there is
/// only one thread.
class Aftercare {
 public:
  explicit Aftercare(const std::function<void()>& tidy);
  ~Aftercare();
  Aftercare(const Aftercare&) = delete;
  Aftercare& operator=(const Aftercare&) = delete;

 private:
  pid_t pid_;
};

}  // namespace gpuwork
