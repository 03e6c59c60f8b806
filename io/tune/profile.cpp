#include "qapx/io/tune/profile.hpp"

#include <algorithm>
#include <array>

#include "qapx/io/output.hpp"
#include "qapx/io/report/data_table.hpp"
#include "qapx/io/text/table.hpp"
#include "qapx/io/text/text.hpp"
#include "qapx/io/tune/detail/profile_key.hpp"

namespace qapx::io {
namespace {

constexpr std::int64_t kVersion = 1;
constexpr std::size_t kMostBytes = std::size_t{1} << 24;
constexpr std::array kColumns{"qapx_profile", "workload", "devices", "build",
                              "features",     "name",     "value"};

}  // namespace

Profile read_profile(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) return {};
  const Table table(read_text(path, kMostBytes), path.string());
  const std::optional<Row> header = table.find_header({kColumns.front()});
  if (!header || !std::ranges::equal(header->cells, kColumns)) {
    throw InputError("{}: this is no profile that this release can read", path.string());
  }
  Profile profile;
  table.for_each_record(*header, [&](const Row& row) {
    if (table.number(row, 0) != Number(kVersion)) {
      throw table.error(row, 0, fmt::format("this release reads version {} only", kVersion));
    }
    const double value = to_double(table.number(row, 6));
    if (value <= 0) throw table.error(row, 6, "give a number above 0");
    profile[{row.cells[1], row.cells[2], row.cells[3], row.cells[4]}][row.cells[5]] = value;
  });
  return profile;
}

void update_profile(const std::filesystem::path& path, const ProfileKey& key,
                    const TunedValues& values) {
  Profile profile = read_profile(path);
  std::erase_if(profile,
                [&](const auto& entry) { return detail::match_but_for_release(entry.first, key); });
  profile[key] = values;
  DataTable table{"", {kColumns.begin(), kColumns.end()}, {}};
  for (const auto& [at, tuned] : profile) {
    for (const auto& [name, value] : tuned) {
      table.rows.push_back({kVersion, at.workload, at.devices, at.build, at.features, name, value});
    }
  }
  write_file(path, to_csv(table));
}

}  // namespace qapx::io
