#include "workloads/tensor/cublaslt.hpp"

#include <dlfcn.h>
#include <glob.h>

#include <cstdlib>
#include <span>
#include <sstream>

namespace gpuwork::workloads {
namespace {

constexpr int kCudaMajor = CUDART_VERSION / 1000;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Where a Python keeps its `lib`: the active environment, the user's own packages, and beside each folder of programs.
std::vector<std::string> python_prefixes() {
  std::vector<std::string> prefixes{variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), variable("HOME") + "/.local"};
  std::istringstream path(variable("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (folder.ends_with("/bin")) prefixes.push_back(folder.substr(0, folder.rfind('/')));
  }
  std::erase_if(prefixes, [](const std::string& prefix) { return !prefix.starts_with('/'); });
  return prefixes;
}

void add_matching_files(const std::string& pattern, std::vector<std::string>& paths) {
  glob_t found{};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) paths.emplace_back(path);
  }
  globfree(&found);
}

void* open_first(const std::vector<std::string>& candidates) {
  std::string first_error;
  for (const std::string& path : candidates) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    if (first_error.empty()) first_error = dlerror();
  }
  throw NotOffered("cuBLASLt was not found (" + first_error + "); install cuBLAS for CUDA " +
                   std::to_string(kCudaMajor) + ", or set GPUWORK_CUBLASLT to the library");
}

template <class Function>
void bind_function(void* library, Function& function, const std::string& name) {
  function = reinterpret_cast<Function>(dlsym(library, name.c_str()));
  if (function == nullptr) throw NotOffered("the library that was loaded as cuBLASLt has no " + name);
}

}  // namespace

void CublasLt::check(lt::Status status, const std::string& call) const {
  if (status == lt::Status::success) return;
  throw std::runtime_error(call + ": " + GetStatusName(status) + " (cuBLASLt " + std::to_string(GetVersion()) + ")");
}

std::vector<std::string> cublaslt_candidates() {
  if (const std::string chosen = variable("GPUWORK_CUBLASLT"); !chosen.empty()) return {chosen};
  const std::string major = std::to_string(kCudaMajor);
  const std::string name = "libcublasLt.so." + major;
  std::vector<std::string> paths{name};
  for (const std::string& root : {variable("CUDA_HOME"), variable("CUDA_PATH"), variable("CONDA_PREFIX"),
                                  std::string("/usr/local/cuda"), "/usr/local/cuda-" + major}) {
    if (!root.empty()) paths.insert(paths.end(), {root + "/lib64/" + name, root + "/lib/" + name});
  }
#ifdef GPUWORK_TOOLKIT_LIBRARIES
  paths.push_back(GPUWORK_TOOLKIT_LIBRARIES "/" + name);
#endif
  // The wheel's folder is nvidia/cublas for CUDA 12, and nvidia/cu13 for 13.
  for (const std::string& prefix : python_prefixes())
    add_matching_files(prefix + "/lib/python3*/*-packages/nvidia/cu*/lib/" + name, paths);
  return paths;
}

CublasLt load_cublaslt(const std::vector<std::string>& candidates) {
  void* library = open_first(candidates);
  CublasLt functions{};
#define GPUWORK_BIND(name) bind_function(library, functions.name, "cublasLt" #name)
  GPUWORK_BIND(GetVersion);
  GPUWORK_BIND(GetStatusName);
  GPUWORK_BIND(Create);
  GPUWORK_BIND(Destroy);
  GPUWORK_BIND(MatmulDescCreate);
  GPUWORK_BIND(MatmulDescSetAttribute);
  GPUWORK_BIND(MatmulDescDestroy);
  GPUWORK_BIND(MatrixLayoutCreate);
  GPUWORK_BIND(MatrixLayoutDestroy);
  GPUWORK_BIND(MatmulPreferenceCreate);
  GPUWORK_BIND(MatmulPreferenceSetAttribute);
  GPUWORK_BIND(MatmulPreferenceDestroy);
  GPUWORK_BIND(MatmulAlgoGetHeuristic);
  GPUWORK_BIND(Matmul);
#undef GPUWORK_BIND
  return functions;
}

const CublasLt& cublaslt() {
  static const CublasLt functions = load_cublaslt(cublaslt_candidates());
  return functions;
}

}  // namespace gpuwork::workloads
