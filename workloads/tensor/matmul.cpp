#include "workloads/tensor/matmul.hpp"

#include <bit>

namespace gpuwork::workloads {
namespace {

template <class Object, class... Parameters, class... Arguments>
LtOwner<Object> make_owned(const CublasLt& library, const char* call, lt::Status (*create)(Object**, Parameters...),
                           lt::Status (*destroy)(Object*), Arguments... arguments) {
  Object* object = nullptr;
  library.check(create(&object, arguments...), call);
  return {object, destroy};
}

LtOwner<lt::Layout> square_layout(const CublasLt& library, const Encoding& encoding, std::int64_t side) {
  return make_owned(library, "cublasLtMatrixLayoutCreate", library.MatrixLayoutCreate, library.MatrixLayoutDestroy,
                    encoding.type, side, side, side);
}

}  // namespace

MatmulDescription::MatmulDescription(const CublasLt& library, const TensorFormat& format, std::int64_t side,
                                     const void* scales)
    : operation(make_owned(library, "cublasLtMatmulDescCreate", library.MatmulDescCreate, library.MatmulDescDestroy,
                           format.compute, format.is_integer() ? CUDA_R_32I : CUDA_R_32F)),
      operand(square_layout(library, format.operand, side)),
      result(square_layout(library, format.result, side)),
      preference(make_owned(library, "cublasLtMatmulPreferenceCreate", library.MatmulPreferenceCreate,
                            library.MatmulPreferenceDestroy)) {
  const auto set = [&]<class Value>(lt::Attribute attribute, Value value) {
    library.check(
        library.MatmulDescSetAttribute(operation.get(), attribute, static_cast<const void*>(&value), sizeof(Value)),
        "cublasLtMatmulDescSetAttribute " + std::to_string(static_cast<int>(attribute)));
  };
  if (format.transposed) set(lt::Attribute::transpose_a, lt::kTransposed);
  if (format.fast_accumulation) set(lt::Attribute::fast_accumulation, std::int8_t{1});
  if (format.block_scaled) {
    set(lt::Attribute::a_scale_mode, lt::kE4m3ScalePer16);
    set(lt::Attribute::b_scale_mode, lt::kE4m3ScalePer16);
    set(lt::Attribute::a_scales, scales);
    set(lt::Attribute::b_scales, scales);
  }
  library.check(library.MatmulPreferenceSetAttribute(preference.get(), lt::Wish::most_workspace_bytes, &kWorkspaceBytes,
                                                     sizeof(kWorkspaceBytes)),
                "cublasLtMatmulPreferenceSetAttribute");
}

Matmul::Matmul(const CublasLt& library, const TensorFormat& format, std::int64_t side, const void* scales)
    : library_(&library),
      is_integer_(format.is_integer()),
      description_(library, format, side, scales),
      handle_(make_owned(library, "cublasLtCreate", library.Create, library.Destroy)) {
  const auto& [operation, operand, result, preference] = description_;
  lt::Proposal proposal{};
  int count = 0;
  const lt::Status status =
      library.MatmulAlgoGetHeuristic(handle_.get(), operation.get(), operand.get(), operand.get(), result.get(),
                                     result.get(), preference.get(), 1, &proposal, &count);
  if (status == lt::Status::not_supported || status == lt::Status::arch_mismatch ||
      (status == lt::Status::success && count == 0)) {
    throw NotOffered("cuBLASLt " + std::to_string(library.GetVersion()) + " has no product in " +
                     std::string(format.name) +
                     " for this GPU (cublasLtMatmulAlgoGetHeuristic: " + library.GetStatusName(status) + ")");
  }
  library.check(status, "cublasLtMatmulAlgoGetHeuristic");
  library.check(proposal.state, "the proposal of cublasLtMatmulAlgoGetHeuristic");
  algorithm_ = proposal.algorithm;
}

void Matmul::run(const void* a, const void* b, void* result, void* workspace, cudaStream_t stream) const {
  // They are of the operation's scale type. A 0 has the same bits in both.
  const std::int32_t alpha = is_integer_ ? 1 : std::bit_cast<std::int32_t>(1.0F);
  const std::int32_t beta = 0;
  lt::Layout* const in = description_.operand.get();
  lt::Layout* const out = description_.result.get();
  library_->check(library_->Matmul(handle_.get(), description_.operation.get(), &alpha, a, in, b, in, &beta, result,
                                   out, result, out, &algorithm_, workspace, kWorkspaceBytes, stream),
                  "cublasLtMatmul");
}

}  // namespace gpuwork::workloads
