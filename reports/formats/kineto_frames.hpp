// Makes frames of the names of Kineto's Python events.
#pragma once

#include <string_view>

#include "reports/model/timeline.hpp"

namespace gpuwork {

/// Of "torch/optim/adam.py(212): step", "nn.Module: Linear_3" or "<built-in method item of Tensor object>".
///
/// PyTorch cuts the folders of `sys.path` off each path, so an installed package is known only by its name.
Frame kineto_frame(std::string_view name);

/// Whether the outermost frame of a thread is that of the script that Python was started with.
bool is_main_script(const Frame& outermost);

}  // namespace gpuwork
