#include "qapx/io/qap/detail/certificate.hpp"

#include <array>
#include <bit>

#include <fmt/format.h>

#include "qapx/io/output.hpp"

namespace qapx::io::detail {
namespace {

constexpr std::int64_t kCertificateVersion = 1;

/// In version 1.0 of the .npy format, with one dimension.
template <class Values>
void write_array(Output& output, const Values& values) {
  using T = std::ranges::range_value_t<Values>;
  const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},)}}",
                                   std::endian::native == std::endian::little ? '<' : '>', kind,
                                   sizeof(T), std::size(values));
  constexpr std::string_view kPreamble("\x93NUMPY\1\0\x76\0", 10);  // 0x76 bytes follow.
  header.resize(0x75, ' ');
  output.write(std::string(kPreamble) + header + '\n');
  output.write({reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(T)});
}

}  // namespace

void write_certificate(const std::filesystem::path& path, const qap::Formulation& formulation,
                       const qap::Certificate& certificate) {
  const qap::Problem& problem = certificate.problem;
  const qap::Scaling& scaling = formulation.scaling();
  const double sign = formulation.instance().maximize ? -1 : 1;
  Output output(path);
  write_array(output, std::array<std::int64_t, 5>{kCertificateVersion, problem.size(),
                                                  certificate.transposed ? 1 : 0, problem.constant,
                                                  certificate.bound});
  write_array(output, certificate.method);
  write_array(output,
              std::array{sign * static_cast<double>(scaling.numerator),
                         static_cast<double>(scaling.denominator),
                         formulation.exact() ? 0 : sign * scaling.error, certificate.dnn.unit});
  for (const auto* matrix : {&problem.flow, &problem.distance, &problem.linear})
    write_array(output, matrix->values());
  write_array(output, certificate.prices);
  write_array(output, certificate.regions);
  write_array(output, certificate.dnn.multipliers);
  write_array(output, certificate.dnn.row_prices);
  write_array(output, certificate.dnn.dual);
  output.close();
}

}  // namespace qapx::io::detail
