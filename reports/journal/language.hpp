// How a supervisor learns that a benchmark program is written in Python.
#pragma once

namespace gpuwork::journal {

/// A key of a run's settings. Such a program has no plan of rows: each becomes known when its process reaches it.
inline constexpr const char* kLanguageSetting = "language";

}  // namespace gpuwork::journal
