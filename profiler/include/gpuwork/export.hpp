// Marks what libgpuwork exports.
#pragma once

#define GPUWORK_API __attribute__((visibility("default")))
