// The part of cuBLASLt that the tensor limits use, loaded at run time. It is declared here so that a build needs no
// cuBLAS; a test holds it against cublasLt.h.
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpuwork::workloads {

/// The GPU or the installed software does not offer a product. That is no fault of either.
class NotOffered : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace lt {

enum class Status : int { success = 0, arch_mismatch = 8, not_supported = 15 };
enum class Compute : int { fp32 = 68, int32 = 72, tf32 = 77 };
enum class Attribute : int {
  transpose_a = 3,         ///< int32_t
  a_scales = 17,           ///< An address on the GPU
  b_scales = 18,           ///< The same
  fast_accumulation = 25,  ///< int8_t
  a_scale_mode = 31,       ///< int32_t
  b_scale_mode = 32,       ///< The same
};
enum class Wish : int { most_workspace_bytes = 1 };  ///< uint64_t

inline constexpr std::int32_t kTransposed = 1;
inline constexpr std::int32_t kE4m3ScalePer16 = 1;

struct Handle;
struct Operation;
struct Layout;
struct Preference;

using Algorithm = std::array<std::uint64_t, 8>;

struct Proposal {
  Algorithm algorithm;
  std::size_t workspace_bytes;
  Status state;
  float waves;
  std::array<int, 4> reserved;
};

}  // namespace lt

/// Each function has its name in the library, without "cublasLt".
struct CublasLt {
  std::size_t (*GetVersion)();
  const char* (*GetStatusName)(lt::Status);
  lt::Status (*Create)(lt::Handle**);
  lt::Status (*Destroy)(lt::Handle*);
  lt::Status (*MatmulDescCreate)(lt::Operation**, lt::Compute, cudaDataType scale);
  lt::Status (*MatmulDescSetAttribute)(lt::Operation*, lt::Attribute, const void* value, std::size_t bytes);
  lt::Status (*MatmulDescDestroy)(lt::Operation*);
  lt::Status (*MatrixLayoutCreate)(lt::Layout**, cudaDataType, std::uint64_t rows, std::uint64_t columns,
                                   std::int64_t stride);
  lt::Status (*MatrixLayoutDestroy)(lt::Layout*);
  lt::Status (*MatmulPreferenceCreate)(lt::Preference**);
  lt::Status (*MatmulPreferenceSetAttribute)(lt::Preference*, lt::Wish, const void* value, std::size_t bytes);
  lt::Status (*MatmulPreferenceDestroy)(lt::Preference*);
  lt::Status (*MatmulAlgoGetHeuristic)(lt::Handle*, lt::Operation*, lt::Layout* a, lt::Layout* b, lt::Layout* c,
                                       lt::Layout* d, lt::Preference*, int most, lt::Proposal*, int* count);
  lt::Status (*Matmul)(lt::Handle*, lt::Operation*, const void* alpha, const void* a, lt::Layout*, const void* b,
                       lt::Layout*, const void* beta, const void* c, lt::Layout*, void* d, lt::Layout*,
                       const lt::Algorithm*, void* workspace, std::size_t workspace_bytes, cudaStream_t);

  /// Throws unless the status is success, with the call, the status and the library's version.
  void check(lt::Status status, const std::string& call) const;
};

/// Where to look, in order: only `GPUWORK_CUBLASLT` if that is set, or else the library path, toolkits and pip's
/// wheels.
std::vector<std::string> cublaslt_candidates();

/// The first that loads, which then stays loaded. Throws NotOffered if none does.
CublasLt load_cublaslt(const std::vector<std::string>& candidates);

/// The process's one copy.
const CublasLt& cublaslt();

}  // namespace gpuwork::workloads
