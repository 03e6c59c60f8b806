#include "qapx/io/map/detail/monitoring.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "qapx/io/text/text.hpp"

namespace qapx::io::detail {

namespace fs = std::filesystem;

std::vector<fs::path> monitoring_files(const fs::path& path) {
  std::error_code unknown;
  const bool is_folder = fs::is_directory(path, unknown);
  if (!is_folder && (path == "-" || fs::exists(path, unknown))) return {path};
  std::vector<fs::path> files;
  const fs::path folder = is_folder ? path : path.has_parent_path() ? path.parent_path() : ".";
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unknown)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".prof") continue;
    if (is_folder || file.stem().stem() == path.filename()) files.push_back(file);
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    if (file.stem().stem() == files.front().stem().stem()) continue;
    throw InputError("{} holds the files of several jobs; name one by its prefix, such as {}",
                     path.string(), (folder / file.stem().stem()).string());
  }
  return files.empty() ? std::vector{path} : files;
}

bool is_monitoring(std::string_view text) {
  return text.find("# POINT TO POINT\n") != std::string_view::npos;
}

/// A line is "KIND rank peer N bytes ...". E is the program's messages and I those of collectives;
/// S and R are one-sided puts and gets. C would count the collectives a second time.
void add_monitored(std::string_view text, const fs::path& path, qap::SparseMatrix& bytes) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.size() < 2 || line[1] != '\t' || std::string_view("EISR").find(line[0]) > 3) continue;
    int ends[2]{};
    std::uint64_t count = 0;
    int taken = 0;
    const int read =
        std::sscanf(line.c_str() + 1, "%9d %9d %19" SCNu64 " bytes%n", &ends[0],  // NOLINT
                    &ends[1], &count, &taken);
    const auto [lowest, highest] = std::minmax(ends[0], ends[1]);
    if (read != 3 || taken == 0 || lowest < 0 || highest >= qap::kMaxSparseSize ||
        count >> 59 != 0) {
      throw InputError(
          "{}:{}: {} is not two ranks from 0 to {} and their bytes; is the file cut off?",
          path.string(), number, excerpt(line), qap::kMaxSparseSize - 1);
    }
    const int sender = line[0] == 'R' ? 1 : 0;
    bytes.entries.push_back({ends[sender], ends[1 - sender], static_cast<double>(count)});
    bytes.rows = bytes.columns = std::max(bytes.rows, highest + 1);
  }
  // A rank that sent nothing still has its file.
  const std::string rank = path.stem().extension().string();
  if (path.extension() != ".prof" || rank.empty()) return;
  const double own = to_double(parse_number(std::string_view(rank).substr(1)).value_or(0.0));
  if (own < qap::kMaxSparseSize) {
    bytes.rows = bytes.columns = std::max(bytes.rows, static_cast<int>(own) + 1);
  }
}

}  // namespace qapx::io::detail
