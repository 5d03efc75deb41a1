// The host's side of the tensor limits: their numbers, their check, and their use of cuBLASLt.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp8.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <gpuwork/measure.hpp>
#include <set>

#include "tests/support/files.hpp"
#include "workloads/tensor/matmul.hpp"
#include "workloads/tensor/spots.hpp"

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>
#endif

namespace gpuwork::workloads {
namespace {

using Words = std::vector<std::uint64_t>;

Words words_of(RandomWords pattern, std::int64_t count) {
  Words words(count);
  for (std::int64_t i = 0; i < count; ++i) words[i] = pattern(i);
  return words;
}

template <class Value>
Value element_as(const Words& words, std::int64_t i) {
  Value value;
  std::memcpy(static_cast<void*>(&value), std::as_bytes(std::span(words)).data() + i * sizeof(Value), sizeof(Value));
  return value;
}

/// By CUDA's own conversions.
double cuda_value(cudaDataType type, const Words& words, std::int64_t i) {
  if (type == CUDA_R_32F) return element_as<float>(words, i);
  if (type == CUDA_R_16F) return __half2float(element_as<__half>(words, i));
  if (type == CUDA_R_16BF) return __bfloat162float(element_as<__nv_bfloat16>(words, i));
  if (type == CUDA_R_8F_E4M3) return static_cast<float>(element_as<__nv_fp8_e4m3>(words, i));
  if (type == CUDA_R_8I) return element_as<std::int8_t>(words, i);
  const auto pair = static_cast<float2>(element_as<__nv_fp4x2_e2m1>(words, i / 2));
  return i % 2 == 0 ? pair.x : pair.y;
}

void store_result(cudaDataType type, double value, Words& words, std::int64_t i) {
  const auto store = [&](auto typed) {
    std::memcpy(std::as_writable_bytes(std::span(words)).data() + i * sizeof(typed), &typed, sizeof(typed));
  };
  if (type == CUDA_R_32F) store(static_cast<float>(value));
  if (type == CUDA_R_16F) store(__double2half(value));
  if (type == CUDA_R_16BF) store(__double2bfloat16(value));
  if (type == CUDA_R_32I) store(static_cast<std::int32_t>(value));
}

/// A column of op(A) B, with all matrices stored by column as BLAS has them.
Words product_column(const TensorFormat& format, std::int64_t side, std::int64_t column, bool transposed) {
  const std::int64_t count = side * side / format.operand.per_word();
  const Words a = words_of(matrix_a(format), count), b = words_of(matrix_b(format), count);
  Words result(side / format.result.per_word());
  for (std::int64_t row = 0; row < side; ++row) {
    double sum = 0;
    for (std::int64_t k = 0; k < side; ++k) {
      sum += cuda_value(format.operand.type, a, transposed ? k + row * side : row + k * side) *
             cuda_value(format.operand.type, b, k + column * side);
    }
    store_result(format.result.type, sum, result, row);
  }
  return result;
}

template <class Error>
std::string message_of(auto&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(TensorNumbers, AreWhatCudaReadsInThemAndAreVaried) {
  for (const TensorFormat& format : kTensorFormats) {
    SCOPED_TRACE(format.name);
    const Encoding& encoding = format.operand;
    const Words words = words_of(matrix_a(format), 1000);
    std::set<double> values;
    for (std::int64_t i = 0; i < 1000 * encoding.per_word(); ++i) {
      const double value = encoding.value(words[i / encoding.per_word()], i);
      ASSERT_EQ(value, cuda_value(encoding.type, words, i));
      values.insert(value);
    }
    EXPECT_GE(values.size(), encoding.bits == 4 ? 15 : 64);
    EXPECT_NEAR(*values.begin() / *values.rbegin(), -1, 0.05);
    EXPECT_LE(*values.rbegin(), format.is_integer() ? 127 : 6);
    EXPECT_NE(words, words_of(matrix_b(format), 1000));
  }
  EXPECT_EQ(kTf32.random(1)(7) & 0x1fff'0000'1fffU, 0) << "TF32 must hold them exactly";
}

TEST(TensorSpots, AcceptTheProductAndNothingElse) {
  constexpr std::int64_t kSide = 256;
  for (const TensorFormat& format : kTensorFormats) {
    SCOPED_TRACE(format.name);
    const std::vector<SpotColumn> columns = expected_spots(format, kSide);
    EXPECT_GE(columns.back().column, kSide * 15 / 16);
    for (const SpotColumn& expected : {columns.front(), columns.back()}) {
      const auto complaint = [&](const Words& words) {
        return message_of<WrongResult>([&] { check_spots(format, expected, words); });
      };
      Words right = product_column(format, kSide, expected.column, format.transposed);
      EXPECT_EQ(complaint(right), "");
      EXPECT_NE(complaint(product_column(format, kSide, expected.column, !format.transposed)), "");
      EXPECT_NE(complaint(Words(right.size(), ~std::uint64_t{0})), "") << "the poison";
      const Spot& spot = expected.spots.back();
      store_result(format.result.type, 1.1 * spot.value + 2, right, spot.row);
      EXPECT_TRUE(complaint(right).starts_with("product[" + std::to_string(spot.row) + ", "));
    }
  }
}

TEST(TensorSpots, ZerosAreWrongAtTheFullSizeToo) {
  const TensorFormat& loosest = tensor_format("fp8");
  for (const SpotColumn& expected : expected_spots(loosest, kTensorSide))
    EXPECT_THROW(check_spots(loosest, expected, Words(kTensorSide / 4)), WrongResult);
}

#if __has_include(<cublasLt.h>)
TEST(CublasLt, IsDeclaredAsInItsHeader) {
  const auto same = [](auto ours, auto theirs) { EXPECT_EQ(static_cast<int>(ours), static_cast<int>(theirs)); };
  same(lt::Status::success, CUBLAS_STATUS_SUCCESS);
  same(lt::Status::arch_mismatch, CUBLAS_STATUS_ARCH_MISMATCH);
  same(lt::Status::not_supported, CUBLAS_STATUS_NOT_SUPPORTED);
  same(lt::Compute::fp32, CUBLAS_COMPUTE_32F);
  same(lt::Compute::int32, CUBLAS_COMPUTE_32I);
  same(lt::Compute::tf32, CUBLAS_COMPUTE_32F_FAST_TF32);
  same(lt::Attribute::transpose_a, CUBLASLT_MATMUL_DESC_TRANSA);
  same(lt::Attribute::a_scales, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER);
  same(lt::Attribute::b_scales, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER);
  same(lt::Attribute::fast_accumulation, CUBLASLT_MATMUL_DESC_FAST_ACCUM);
  same(lt::Attribute::a_scale_mode, CUBLASLT_MATMUL_DESC_A_SCALE_MODE);
  same(lt::Attribute::b_scale_mode, CUBLASLT_MATMUL_DESC_B_SCALE_MODE);
  same(lt::Wish::most_workspace_bytes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
  same(lt::kTransposed, CUBLAS_OP_T);
  same(lt::kE4m3ScalePer16, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
  same(sizeof(lt::Algorithm), sizeof(cublasLtMatmulAlgo_t));
  same(sizeof(lt::Proposal), sizeof(cublasLtMatmulHeuristicResult_t));
  same(offsetof(lt::Proposal, state), offsetof(cublasLtMatmulHeuristicResult_t, state));
}
#endif

TEST(CublasLt, AMissingOrWrongLibraryIsNoFault) {
  const auto reason = [](const char* path) { return message_of<NotOffered>([&] { load_cublaslt({path}); }); };
  EXPECT_TRUE(reason("/no/such.so").starts_with("cuBLASLt was not found (/no/such.so")) << reason("/no/such.so");
  EXPECT_TRUE(reason("libm.so.6").ends_with("has no cublasLtGetVersion"));
}

TEST(CublasLt, IsLookedForInPipsWheels) {
  const test::TempDir folder;
  const auto file = folder / "lib/python3.12/site-packages/nvidia/cu13/lib" /
                    ("libcublasLt.so." + std::to_string(CUDART_VERSION / 1000));
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file).put(0);
  setenv("VIRTUAL_ENV", folder.path().c_str(), 1);
  EXPECT_EQ(std::ranges::count(cublaslt_candidates(), file.string()), 1);
  setenv("GPUWORK_CUBLASLT", "chosen.so", 1);
  EXPECT_EQ(cublaslt_candidates(), std::vector<std::string>{"chosen.so"});
  for (const char* name : {"VIRTUAL_ENV", "GPUWORK_CUBLASLT"}) unsetenv(name);
}

/// The real library, but for the calls that need a GPU.
class InstalledCublasLt : public testing::Test {
 protected:
  void SetUp() override {
    const std::string reason = message_of<NotOffered>([&] { library = cublaslt(); });
    if (!reason.empty()) GTEST_SKIP() << reason;
    library.Create = [](lt::Handle**) { return lt::Status::success; };
    library.MatmulAlgoGetHeuristic = [](auto, auto, auto, auto, auto, auto, auto, int, lt::Proposal*, int* count) {
      *count = proposals;
      return status;
    };
  }

  template <class Error>
  std::string refusal(lt::Status given, int count, const TensorFormat& format = tensor_format("fp8")) {
    std::tie(status, proposals) = std::pair(given, count);
    alignas(16) const std::array<char, 16> scales{};
    return message_of<Error>([&] { Matmul(library, format, kTensorSide, scales.data()); });
  }

  static inline lt::Status status;
  static inline int proposals;
  CublasLt library{};
};

TEST_F(InstalledCublasLt, AcceptsTheDescriptionOfEachFormat) {
  for (const TensorFormat& format : kTensorFormats)
    EXPECT_EQ(refusal<std::exception>(lt::Status::success, 1, format), "") << format.name;
}

TEST_F(InstalledCublasLt, NoProposalIsNoFaultButAnErrorNamesItsCall) {
  EXPECT_NE(refusal<NotOffered>(lt::Status::success, 0).find("has no product in fp8"), std::string::npos);
  EXPECT_TRUE(refusal<NotOffered>(lt::Status::not_supported, 0).ends_with("CUBLAS_STATUS_NOT_SUPPORTED)"));
  const auto invalid = std::bit_cast<lt::Status>(7);
  EXPECT_TRUE(
      refusal<std::exception>(invalid, 0).starts_with("cublasLtMatmulAlgoGetHeuristic: CUBLAS_STATUS_INVALID_VALUE"));
}

}  // namespace
}  // namespace gpuwork::workloads
