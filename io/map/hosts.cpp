#include "qapx/io/map/hosts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "qapx/core/qap/problem.hpp"
#include "qapx/io/map/matrices.hpp"
#include "qapx/io/text/cells.hpp"
#include "qapx/io/text/text.hpp"

namespace qapx::io {
namespace {

const ColumnNames kHost{"host", "hostname", "host_name", "node"};

/// Launchers give a meaning to blanks, line ends, commas, '=', '*', '#', '@' and brackets, and ssh
/// to a leading '-'. So nothing passes but what a host name needs.
bool is_host_name(std::string_view name) {
  constexpr std::size_t kLongest = 253;
  const auto plain = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const auto allowed = [&](char c) { return plain(c) || c == '.' || c == '-' || c == '_'; };
  return !name.empty() && name.size() <= kLongest && plain(name[0]) &&
         std::ranges::all_of(name, allowed);
}

std::string why_no_host_name(std::string_view name) {
  return fmt::format(
      "{} is no host name, which is a letter or a digit and then only those, '.', '-' and '_'{}",
      excerpt(name),
      name.find('[') == std::string_view::npos ? "" : "; scontrol show hostnames expands a range");
}

/// The hosts in order of appearance. Names that differ only in letter case mean the same host.
class Roster {
 public:
  Roster(const Table& table, const map::Host& usual) : table_(table), usual_(usual) {}

  /// The host that a cell names, and whether it is new.
  std::pair<map::Host&, bool> enter(const Row& row, int column) {
    if (!is_host_name(row[column])) throw table_.error(row, column, why_no_host_name(row[column]));
    std::string key(row[column]);
    for (char& c : key) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    const auto [found, is_new] = index_.try_emplace(key, hosts_.size());
    if (is_new) hosts_.emplace_back(usual_).name = row[column];
    if (hosts_.size() > qap::kMaxSparseSize) {
      throw table_.error(row, fmt::format("more hosts than the limit of {}", qap::kMaxSparseSize));
    }
    return {hosts_[found->second], is_new};
  }

  std::vector<map::Host> take() && { return std::move(hosts_); }

 private:
  const Table& table_;
  const map::Host& usual_;
  std::vector<map::Host> hosts_;
  std::map<std::string, std::size_t> index_;
};

int checked_count(const Table& table, const Row& row, int column, double value) {
  if (value >= 1 && value <= qap::kMaxSize && value == std::floor(value)) {
    return static_cast<int>(value);
  }
  throw table.error(
      row, column,
      fmt::format("{} is not a count from 1 to {}", excerpt(row[column]), qap::kMaxSize));
}

/// Lines of "name" or "name slots=4". If any line has a count or any name is repeated, the list
/// tells the slots, and a bare name is one.
std::vector<map::Host> read_list(const Table& table, const map::Host& usual) {
  constexpr std::string_view kSlots = "slots=";
  Roster roster(table, usual);
  bool tells_slots = false;
  for (std::size_t k = 0; k < table.size(); ++k) {
    Row row = table.row(k);
    // Where few lines have a count, the table was not split at blanks.
    if (std::string line = row.cells[0]; row.width() == 1) {
      std::string_view rest = line;
      if (line.find('\n') == std::string::npos) take_row(rest, kBlanks, row.cells);
    }
    const auto [host, is_new] = roster.enter(row, 0);
    int slots = 1;
    for (int column = 1; column < row.width() && !row[column].starts_with('#'); ++column) {
      if (row[column].starts_with("max_slots=") || row[column].starts_with("max-slots=")) continue;
      if (!row[column].starts_with(kSlots)) {
        throw table.error(row, column,
                          fmt::format("{} follows the host; write a host on each line, with at "
                                      "most slots=N, or a table with a column named host",
                                      excerpt(row[column])));
      }
      const Number value = parse_number(row[column].substr(kSlots.size())).value_or(0.0);
      slots = checked_count(table, row, column, to_double(value));
      tells_slots = true;
    }
    tells_slots = tells_slots || !is_new;
    host.slots = slots + (is_new ? 0 : host.slots);
    if (host.slots > qap::kMaxSize) {
      throw table.error(row, fmt::format("more slots than the limit of {}", qap::kMaxSize));
    }
  }
  std::vector<map::Host> hosts = std::move(roster).take();
  for (map::Host& host : hosts) host.slots = tells_slots ? host.slots : usual.slots;
  return hosts;
}

std::vector<map::Host> read_records(const Table& table, const Row& header, const map::Host& usual,
                                    const Warn& warn) {
  const std::optional<int> name = header.column(kHost);
  const std::optional<int> network_switch = header.column({"switch"});
  const std::optional<int> sockets = header.column({"sockets"});
  const std::optional<int> cores = header.column({"cores_per_slot"});
  std::optional<int> slots = header.column({"slots"});
  if (!slots) slots = header.column({"gpus"});
  for (int k = 0; k < header.width(); ++k) {
    if (k == name || k == network_switch || k == sockets || k == cores || k == slots) continue;
    warn(table
             .error(header, k,
                    fmt::format("{} is ignored; the columns are host, switch, sockets, slots or "
                                "gpus, and cores_per_slot",
                                excerpt(header[k])))
             .what());
  }

  Roster roster(table, usual);
  std::map<std::string, int> switches;
  table.for_each_record(header, [&](const Row& row) {
    const auto read = [&](std::optional<int> column, int& count) {
      if (column) count = checked_count(table, row, *column, to_double(table.number(row, *column)));
    };
    const auto [host, is_new] = roster.enter(row, name.value_or(0));
    if (!is_new) throw table.error(row, fmt::format("{} has a row already", host.name));
    read(sockets, host.sockets);
    read(slots, host.slots);
    read(cores, host.cores_per_slot);
    if (!network_switch) return;
    const std::string label(row[*network_switch]);
    if (label.empty()) throw table.error(row, *network_switch, "the switch is missing");
    host.network_switch = switches.try_emplace(label, switches.size()).first->second;
  });
  if (header.index + 1 == table.size()) throw table.error(header, "no hosts follow the header");
  return std::move(roster).take();
}

}  // namespace

std::vector<map::Host> read_hosts(const Table& table, const map::Host& usual, const Warn& warn) {
  const std::optional<Row> header = table.find_header(kHost);
  // "node" may be a header, or the name of a host further down in a plain list.
  const bool is_list =
      !header || (header->width() > 1 ? (*header)[1].starts_with("slots=")
                                      : header->index > 0 && is_host_name(table.row(0)[0]));
  return is_list ? read_list(table, usual) : read_records(table, *header, usual, warn);
}

std::vector<map::Host> hosts_of_labels(const Table& table, const std::vector<std::string>& labels,
                                       const map::Host& usual) {
  std::vector<map::Host> hosts;
  for (const std::string& label : labels) {
    if (!is_host_name(label)) throw error_at_label(table, label, why_no_host_name(label));
    hosts.emplace_back(usual).name = label;
  }
  return hosts;
}

std::string host_name(const map::Machine& machine, int host) {
  const std::string& name = machine.hosts()[host].name;
  return name.empty() ? fmt::format("+n{}", host) : name;
}

std::string format_rankfile(const map::Machine& machine, std::span<const int> placement) {
  std::string text;
  for (std::size_t rank = 0; rank < placement.size(); ++rank) {
    const map::Slot& slot = machine.slots()[placement[rank]];
    const map::Host& host = machine.hosts()[slot.host];
    text += fmt::format("rank {}={} slot=", rank, host_name(machine, slot.host));
    // Without a socket, cores count over the whole host, however many sockets it really has.
    if (host.sockets > 1) text += fmt::format("{}:", slot.socket);
    text += std::to_string(slot.first_core);
    if (host.cores_per_slot > 1)
      text += fmt::format("-{}", slot.first_core + host.cores_per_slot - 1);
    text += '\n';
  }
  return text;
}

std::string format_hostfile(const map::Machine& machine, std::span<const int> placement) {
  std::string text;
  for (const int slot : placement) text += host_name(machine, machine.slots()[slot].host) + '\n';
  return text;
}

std::string format_placement(const map::Machine& machine, std::span<const int> placement) {
  std::string text = "rank,host,socket,slot\n";
  for (std::size_t rank = 0; rank < placement.size(); ++rank) {
    const map::Slot& slot = machine.slots()[placement[rank]];
    text += fmt::format("{},{},{},{}\n", rank, label_cell(host_name(machine, slot.host)),
                        slot.socket, slot.index);
  }
  return text;
}

}  // namespace qapx::io
