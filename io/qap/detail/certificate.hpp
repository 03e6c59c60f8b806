#pragma once

#include <filesystem>

#include "qapx/core/qap/exact/certificate.hpp"
#include "qapx/core/qap/model/formulation.hpp"

namespace qapx::io::detail {

/// As NumPy arrays, one after another. docs/formats.md lists them.
void write_certificate(const std::filesystem::path& path, const qap::Formulation& formulation,
                       const qap::Certificate& certificate);

}  // namespace qapx::io::detail
