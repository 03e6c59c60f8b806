#include "qapx/io/tune/detail/gpus.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include "qapx/core/error.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {
namespace {

namespace fs = std::filesystem;

/// Numbers or UUIDs.
using GpuList = std::vector<std::string>;

constexpr const char* kCuda = "CUDA_VISIBLE_DEVICES";
constexpr const char* kHip = "HIP_VISIBLE_DEVICES";
constexpr const char* kRocr = "ROCR_VISIBLE_DEVICES";

/// A control group, such as Slurm's, can forbid a device whose file exists. Runtimes skip those.
bool is_usable(const fs::path& device) { return ::access(device.c_str(), R_OK | W_OK) == 0; }

/// 0, 1, ... for the entries of `folder` that are GPUs.
template <class IsGpu>
GpuList number_gpus(const fs::path& folder, const IsGpu& is_gpu) {
  GpuList gpus;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (is_gpu(entry.path())) gpus.push_back(std::to_string(gpus.size()));
  }
  return gpus;
}

GpuList nvidia_gpus(const fs::path& root) {
  return number_gpus(root / "dev", [](const fs::path& file) {
    const std::string name = file.filename();
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    return name.substr(0, stem) == "nvidia" && stem < name.size() && is_usable(file);
  });
}

/// The driver lists processors too, with a render node of 0, which does not exist.
GpuList amd_gpus(const fs::path& root) {
  return number_gpus(root / "sys/class/kfd/kfd/topology/nodes", [&](const fs::path& node) {
    std::ifstream properties(node / "properties");
    for (std::string name, value; properties >> name >> value;) {
      if (name == "drm_render_minor") return is_usable(root / "dev/dri" / ("renderD" + value));
    }
    return false;
  });
}

/// A negative number hides the GPUs after it.
GpuList listed_gpus(const std::string& text) {
  GpuList gpus;
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',') && !trim(item).starts_with('-');) {
    gpus.emplace_back(trim(item));
  }
  return gpus;
}

/// The visible GPUs, keyed by the environment variable that would select among them. On AMD the
/// lists of CUDA and HIP count within that of ROCR, which must then stay as it is.
std::map<std::string, GpuList> selectable_gpus(const Environment& environment,
                                               const fs::path& root) {
  std::map<std::string, GpuList> lists;
  for (const char* name : {kCuda, kHip}) {
    if (environment.contains(name)) lists[name] = listed_gpus(environment.at(name));
  }
  if (lists.contains(kCuda)) return lists;
  if (const GpuList nvidia = nvidia_gpus(root); !nvidia.empty()) lists[kCuda] = nvidia;
  if (!lists.empty()) return lists;
  return {
      {kRocr, environment.contains(kRocr) ? listed_gpus(environment.at(kRocr)) : amd_gpus(root)}};
}

}  // namespace

Environment select_gpus(const Environment& environment, int local_rank, std::span<const int> wanted,
                        const fs::path& root) {
  Environment variables;
  for (const auto& [name, gpus] : selectable_gpus(environment, root)) {
    if (gpus.empty()) continue;
    GpuList chosen;
    if (wanted.empty()) chosen.push_back(gpus[local_rank % gpus.size()]);
    for (const int gpu : wanted) {
      if (gpu < 0 || gpu >= std::ssize(gpus)) {
        throw InputError("--devices: there is no GPU {}; those visible are 0 to {}", gpu,
                         gpus.size() - 1);
      }
      // CUDA refuses a list that repeats a GPU.
      if (std::ranges::count(chosen, gpus[gpu]) == 0) chosen.push_back(gpus[gpu]);
    }
    variables[name] = fmt::format("{}", fmt::join(chosen, ","));
  }
  return variables;
}

}  // namespace qapx::io::detail
