#include "profiler/counters/launch.hpp"

#include <span>

#include "profiler/counters/driver.hpp"

namespace gpuwork::counters {
namespace {

LaunchShape shape_in(const auto& from) {
  return {.grid = {from.gridDimX, from.gridDimY, from.gridDimZ},
          .block = {from.blockDimX, from.blockDimY, from.blockDimZ},
          .shared_bytes = from.sharedMemBytes};
}

void set_cluster(LaunchShape& shape, std::int64_t x, std::int64_t y, std::int64_t z) {
  if (x * y * z > 1) shape.cluster = {x, y, z};
}

void read_launch(const auto& parameters, Launch& launch) {
  launch.function = parameters.f;
  if constexpr (requires { parameters.config; }) {
    if (parameters.config == nullptr) return;
    LaunchShape shape = shape_in(*parameters.config);
    for (const CUlaunchAttribute& attribute : std::span(parameters.config->attrs, parameters.config->numAttrs)) {
      if (attribute.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
      set_cluster(shape, attribute.value.clusterDim.x, attribute.value.clusterDim.y, attribute.value.clusterDim.z);
    }
    launch.shape = shape;
  } else {
    launch.shape = shape_in(parameters);
  }
}

}  // namespace

Launch launch_in(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  Launch launch{.symbol = call.symbolName, .context = call.context};
  if (call.functionParams == nullptr) return launch;
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
      read_launch(capture::arguments_of<cuLaunchKernelEx_params>(call), launch);
      break;
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
      read_launch(capture::arguments_of<cuLaunchCooperativeKernel_params>(call), launch);
      break;
    default:
      read_launch(capture::arguments_of<cuLaunchKernel_params>(call), launch);
  }
  return launch;
}

std::optional<LaunchShape> whole_shape(const Launch& launch) {
  if (!launch.shape) return std::nullopt;
  const auto fact = [&](CUfunction_attribute which) { return function_attribute(launch.function, which); };
  LaunchShape shape = *launch.shape;
  shape.registers = fact(CU_FUNC_ATTRIBUTE_NUM_REGS);
  const auto fixed = fact(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  shape.shared_bytes = fixed ? std::optional(*fixed + shape.shared_bytes.value_or(0)) : std::nullopt;
  set_cluster(shape, fact(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH).value_or(0),
              fact(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT).value_or(0),
              fact(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH).value_or(0));
  return shape;
}

}  // namespace gpuwork::counters
