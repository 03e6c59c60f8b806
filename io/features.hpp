// What this build can read and serve.
#pragma once

#include <string>

namespace qapx::io {

struct Features {
  std::string hdf5;  ///< The version of the library that was loaded.
  bool view = false;
  bool openstreetmap = false;
};

Features features();

}  // namespace qapx::io
