#include "reports/formats/kineto_frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "reports/model/library_code.hpp"

namespace gpuwork {
namespace {

constexpr std::string_view kTopLevelCode = "<module>";

// Each word has a space on both sides.
constexpr std::string_view kStandardModules =
    " "
    "__future__ _collections_abc _colorize _compat_pickle _compression _markupbase _py_abc _pydecimal _pyio "
    "_sitebuiltins _strptime _threading_local _weakrefset abc annotationlib argparse ast base64 bdb bisect bz2 "
    "calendar cmd code codecs codeop colorsys compileall configparser contextlib contextvars copy copyreg cProfile "
    "csv dataclasses datetime decimal difflib dis doctest enum filecmp fileinput fnmatch fractions ftplib functools "
    "genericpath getopt getpass gettext glob graphlib gzip hashlib heapq hmac imaplib inspect io ipaddress keyword "
    "linecache locale lzma mailbox mimetypes modulefinder netrc ntpath numbers opcode operator optparse os pathlib "
    "pdb pickle pickletools pkgutil platform plistlib poplib posixpath pprint profile pstats pty py_compile pyclbr "
    "pydoc queue quopri random re reprlib rlcompleter runpy sched secrets selectors shelve shlex shutil signal site "
    "smtplib socket socketserver sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct "
    "subprocess symtable sysconfig tarfile tempfile textwrap threading timeit token tokenize trace traceback "
    "tracemalloc tty types typing uuid warnings wave weakref webbrowser zipapp zipfile zipimport ";
constexpr std::string_view kStandardPackages =
    " "
    "asyncio collections compression concurrent ctypes curses dbm distutils email encodings html http importlib json "
    "logging multiprocessing pathlib re sqlite3 string sysconfig tkinter tomllib unittest urllib venv wsgiref xml "
    "xmlrpc zipfile zoneinfo ";
constexpr std::string_view kInstalledModules =
    " datasets/arrow_dataset datasets/iterable_dataset datasets/table decorator ipykernel_launcher pynvml six "
    "typing_extensions ";
constexpr std::string_view kInstalledPackages =
    " "
    "_pytest absl accelerate aiohttp albumentations anyio apex bitsandbytes click cloudpickle composer cuda cudf cuml "
    "cupy cupyx cutlass cv2 datasets/features datasets/formatting deepspeed diffusers dill einops fairscale fastai "
    "fastapi fbgemm_gpu filelock fire flash_attn flashinfer flax fsspec functorch google/protobuf grpc h5py horovod "
    "huggingface_hub hydra ignite ipykernel IPython jax jaxlib jinja2 joblib keras kornia liger_kernel lightning "
    "lightning_fabric lightning_utilities matplotlib megatron mlflow mpmath msgspec nemo networkx numba numpy nvidia "
    "omegaconf onnx onnxruntime opt_einsum optax packaging pandas peft PIL pluggy psutil pyarrow pydantic pytest "
    "pytorch_lightning ray requests rich rmm safetensors scipy sentence_transformers setuptools sgl_kernel sglang "
    "skimage sklearn starlette sympy tensorboard tensorboardX tensordict tensorflow tensorrt tensorrt_llm timm "
    "tokenizers torch torch_geometric torch_tensorrt torch_xla torchao torchaudio torchcodec torchdata torchgen "
    "torchmetrics torchrec torchtext torchtune torchvision tornado tqdm traitlets transformer_engine transformers "
    "triton trl typer urllib3 uvicorn uvloop vllm wandb webdataset xformers yaml zmq ";

bool lists_word(std::string_view words, std::string_view word) {
  return word.find(' ') == std::string_view::npos && words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

bool is_library_module(std::string path) {
  std::ranges::replace(path, '\\', '/');
  // The user's base folder is among those that are cut off, which leaves "lib/python3.12/...".
  if (is_library_file(path) || (path.starts_with("lib/python") && is_library_file("/" + path))) return true;
  const std::size_t first = path.find('/');
  for (const std::size_t end : {first, path.find('/', first + 1)}) {
    // This also fits a package's command of the same name, which is a file without an ending.
    const std::string_view folder = std::string_view(path).substr(0, end);
    if (lists_word(kStandardPackages, folder) || lists_word(kInstalledPackages, folder)) return true;
  }
  if (!path.ends_with(".py")) return false;
  path.resize(path.size() - 3);
  return lists_word(kStandardModules, path) || lists_word(kInstalledModules, path);
}

/// From "function sleep" or "method item of Tensor object".
std::string built_in_name(std::string_view text) {
  text.remove_prefix(text.find(' ') + 1);
  const std::size_t of = text.find(" of ");
  const std::string_view function = text.substr(0, of);
  if (of == std::string_view::npos) return std::string(function);
  const std::string_view owner = text.substr(of + 4, text.rfind(" object") - (of + 4));
  const bool only_holds_it = owner == "type" || owner == "PyCapsule" || owner.starts_with("pybind11_");
  return only_holds_it ? std::string(function) : fmt::format("{}.{}", owner, function);
}

std::string function_without_a_file(std::string_view name) {
  constexpr std::string_view kBuiltIn = "<built-in ";
  if (name.starts_with(kBuiltIn) && name.ends_with('>'))
    return built_in_name(name.substr(kBuiltIn.size(), name.size() - kBuiltIn.size() - 1));
  // The number counts a class's instances, which would give each layer of a model stacks of its own.
  const std::size_t last = name.find_last_not_of("0123456789");
  return std::string(name.starts_with("nn.Module: ") && name[last] == '_' ? name.substr(0, last) : name);
}

}  // namespace

Frame kineto_frame(std::string_view name) {
  const std::size_t close = name.rfind("): ");
  const std::size_t open = close == std::string_view::npos ? close : name.rfind('(', close);
  std::int32_t line = 0;
  if (open == std::string_view::npos || std::from_chars(&name[open + 1], &name[close], line).ptr != &name[close])
    return {.function = function_without_a_file(name), .library = true};
  // PyTorch notes the line only when a function is entered, or when the profiler starts inside it.
  Frame frame{.file = std::string(name.substr(0, open)),
              .line = std::max(line, 0),
              .function = std::string(name.substr(close + 3)),
              .whole_function = true};
  // Functions that are made from text are nearly always a package's, such as the launchers of torch.compile.
  frame.library =
      frame.file == "<string>" ? frame.function != kTopLevelCode : frame.file.empty() || is_library_module(frame.file);
  return frame;
}

bool is_main_script(const Frame& outermost) {
  return outermost.function == kTopLevelCode && outermost.file.ends_with(".py") &&
         outermost.file.find_first_of("/\\") == std::string::npos;
}

}  // namespace gpuwork
