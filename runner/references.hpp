// The reference reports that ship with gpuwork.
#pragma once

#include <filesystem>
#include <string>

namespace gpuwork {

/// The report of a model such as "H100", in any case; or else `model` as a path. Throws InputError with the models
/// there are.
std::filesystem::path reference_report(const std::string& model);

}  // namespace gpuwork
