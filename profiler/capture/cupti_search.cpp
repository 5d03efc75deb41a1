#include "profiler/capture/cupti_search.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <iterator>
#include <span>
#include <string_view>

namespace gpuwork::capture {
namespace {

using Paths = std::vector<std::string>;

void add_once(Paths& paths, const std::string& path) {
  if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
}

/// The program and its libraries, in the order in which they were loaded.
Paths loaded_files() {
  Paths files;
  const auto add = [](dl_phdr_info* file, std::size_t /*size*/, void* list) {
    static_cast<Paths*>(list)->emplace_back(file->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  if (std::string program(PATH_MAX, '\0'); realpath("/proc/self/exe", program.data()) != nullptr) {
    files.front() = program.substr(0, program.find('\0'));
  }
  return files;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// A wheel that bundles it may have renamed it to libcupti-HASH.so.12.
bool is_cupti(const std::string& path) {
  return base_name(path).starts_with("libcupti.so") || base_name(path).starts_with("libcupti-");
}

/// First that of the program's CUDA runtime, since a framework that is imported later will ask for the same.
Paths majors_by_preference(const Paths& loaded) {
  Paths majors;
  for (const std::string& file : loaded) {
    for (const std::string major : {"13", "12"}) {
      if (base_name(file).starts_with("libcudart.so." + major)) add_once(majors, major);
    }
  }
  for (const int major : {CUDA_VERSION / 1000, 13, 12}) add_once(majors, std::to_string(major));
  return majors;
}

/// The folders of Python's packages from which something is loaded, gpuwork included, and the active environment's.
Paths package_folders(const Paths& loaded) {
  Paths folders;
  for (const std::string& file : loaded) {
    for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
      if (const std::size_t at = file.rfind(name); at != std::string::npos)
        add_once(folders, file.substr(0, at + name.size()));
    }
    // `pip install --target` fills a folder of any name.
    if (const std::size_t at = file.rfind("/gpuwork/_bundle/"); at != std::string::npos)
      add_once(folders, file.substr(0, at + 1));
  }
  for (const char* prefix : {std::getenv("VIRTUAL_ENV"), std::getenv("CONDA_PREFIX")}) {
    if (prefix == nullptr || prefix[0] != '/') continue;
    glob_t found{};
    if (glob((std::string(prefix) + "/lib/python3*/site-packages/").c_str(), 0, nullptr, &found) == 0) {
      for (const char* folder : std::span(found.gl_pathv, found.gl_pathc)) add_once(folders, folder);
    }
    globfree(&found);
  }
  return folders;
}

void add_from_wheels(const Paths& folders, const std::string& major, Paths& paths) {
  const std::string file = (major == "12" ? "nvidia/cuda_cupti" : "nvidia/cu" + major) + "/lib/libcupti.so." + major;
  for (const std::string& folder : folders) add_once(paths, folder + file);
}

void add_from_toolkits(const std::string& major, Paths& paths) {
  const std::string name = "libcupti.so." + major;
  const std::string versioned_root = "/usr/local/cuda-" + major;
  paths.push_back(name);
  for (const char* root : std::initializer_list<const char*>{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                                             "/usr/local/cuda", versioned_root.c_str()}) {
    if (root == nullptr) continue;
    for (const char* folder : {"/extras/CUPTI/lib64/", "/lib64/", "/lib/"}) paths.push_back(root + (folder + name));
  }
  paths.push_back(GPUWORK_CUPTI_FOLDER "/" + name);
}

}  // namespace

Paths cupti_candidates() {
  if (const char* chosen = std::getenv("GPUWORK_CUPTI")) return {chosen};
  const Paths loaded = loaded_files();
  Paths paths;
  std::copy_if(loaded.begin() + 1, loaded.end(), std::back_inserter(paths), is_cupti);

  const Paths majors = majors_by_preference(loaded);
  const Paths folders = package_folders(loaded);
  // PyTorch or JAX may yet be imported. JAX opens the wheel's file by its path, and so would not share another copy.
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr) {
    for (const std::string& major : majors) add_from_wheels(folders, major, paths);
  }
  for (const std::string& major : majors) {
    add_from_toolkits(major, paths);
    add_from_wheels(folders, major, paths);
  }
  return paths;
}

}  // namespace gpuwork::capture
