#include "qapx/app/solve/detail/parcels.hpp"

#include <algorithm>
#include <cstring>

#include "qapx/io/log/detail/encoding.hpp"

namespace qapx::io::detail {

template <>
struct Fields<qap::Pairing> {
  static void visit(auto& pairing, auto&& field) {
    field("facility", pairing.facility);
    field("location", pairing.location);
  }
};

template <>
struct Fields<qap::MemberRecord> {
  static void visit(auto& member, auto&& field) {
    field("name", member.name);
    field("trials", member.trials);
    field("seconds", member.seconds);
    field("cost", member.cost);
  }
};

}  // namespace qapx::io::detail

namespace qapx::app::detail {
namespace {

using io::detail::Decoder;
using io::detail::Encoder;

/// All ranks run one program, so what is trivially copyable travels as it lies in memory.
template <class T>
std::string raw_bytes(std::span<const T> values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::vector<T> take_raw(Decoder& decoder) {
  std::string bytes;
  decoder(bytes);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

/// Visits the members of a Delivery that the encoder can take without conversion.
void visit_plain(auto& coder, auto& delivery) {
  auto& result = delivery.result;
  coder(delivery.error, delivery.is_bad_input, delivery.records, delivery.warnings, result.cost,
        result.assignment, result.reached_target, result.proven_optimal, result.gap_percent,
        result.stop_reason, result.stopped, result.iterations, result.evaluations, result.seconds,
        result.vote_seconds, result.runs, result.stop_latencies, result.members,
        result.found_seconds, result.searches_at_best);
}

}  // namespace

std::string pack(const qap::Instance& instance, const qap::Assignment& start) {
  Encoder encoder;
  encoder(instance.pins, instance.bans, instance.maximize, start);
  for (const qap::Values* values : {&instance.flow, &instance.distance, &instance.linear}) {
    encoder(values->index(), qap::rows(*values), qap::columns(*values));
    std::visit([&](const auto& matrix) { encoder(raw_bytes(matrix.values())); }, *values);
  }
  return std::move(encoder.bytes);
}

Order unpack_order(const std::string& bytes) {
  Decoder decoder{bytes};
  Order order;
  qap::Instance& instance = order.instance;
  decoder(instance.pins, instance.bans, instance.maximize, order.start);
  for (qap::Values* values : {&instance.flow, &instance.distance, &instance.linear}) {
    std::size_t kind = 0;
    int rows = 0;
    int columns = 0;
    decoder(kind, rows, columns);
    *values = kind == 0 ? qap::Values(Matrix<std::int64_t>(rows, columns))
                        : Matrix<double>(rows, columns);
    std::visit(
        [&]<class T>(Matrix<T>& matrix) {
          std::ranges::copy(take_raw<T>(decoder), matrix.values().begin());
        },
        *values);
  }
  return order;
}

std::string pack(const Delivery& delivery) {
  Encoder encoder;
  visit_plain(encoder, delivery);
  const qap::Result& result = delivery.result;
  const qap::Plan plan = result;
  encoder(raw_bytes(std::span(&plan, 1)), raw_bytes(std::span(&result.proof, 1)),
          raw_bytes(std::span(result.proof_depths)));
  return std::move(encoder.bytes);
}

Delivery unpack_delivery(const std::string& bytes) {
  Decoder decoder{bytes};
  Delivery delivery;
  visit_plain(decoder, delivery);
  static_cast<qap::Plan&>(delivery.result) = take_raw<qap::Plan>(decoder).front();
  delivery.result.proof = take_raw<std::optional<qap::ProofProgress>>(decoder).front();
  delivery.result.proof_depths = take_raw<qap::DepthTally>(decoder);
  return delivery;
}

}  // namespace qapx::app::detail
