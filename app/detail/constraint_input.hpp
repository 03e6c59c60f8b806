// The options and tables by which a planner constrains an instance. On rank 0.
#pragma once

#include "qapx/app/command.hpp"
#include "qapx/core/qap/model/constrained_instance.hpp"
#include "qapx/io/qap/detail/attributes.hpp"
#include "qapx/io/qap/detail/sparse_files.hpp"

namespace qapx::app::detail {

/// The options that limit or price moves are added only `with_moves`. They need --start, which the
/// command must then declare.
void add_constraint_options(po::options_description& options, bool with_moves);

bool has_constraint_options(const Invocation& call);

/// `base` has all its facilities and locations, but no pins or bans yet. The origin is left empty.
qap::ConstrainedInstance read_constraints(const Invocation& call, qap::Instance base,
                                          const io::detail::Sites& sites,
                                          const io::detail::Needs& needs,
                                          const io::detail::MatrixReading& reading);

/// The values of --fix or --forbid.
std::vector<qap::Pairing> parse_pairings(const Invocation& call, const char* option,
                                         const io::Names& facilities, const io::Names& locations);

}  // namespace qapx::app::detail
