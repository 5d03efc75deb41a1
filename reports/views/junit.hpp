// JUnit XML, which CI systems show as a list of tests.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwork {

enum class JunitResult : std::uint8_t { passed, skipped, failure, error };

/// All text is raw.
struct JunitCase {
  std::string group, name;
  JunitResult result = JunitResult::passed;
  std::string message;
};

std::string junit_xml(std::string_view suite, const std::vector<JunitCase>& cases);

}  // namespace gpuwork
