// What release 0.1 declared in qap/search/params.hpp for its command line.
#pragma once

#include <vector>

namespace qapx::qap {

struct ParamInfo {
  const char* name;
  const char* value_name;
  const char* help;
};

/// Every parameter that `Settings` can name.
std::vector<ParamInfo> describe_params();

}  // namespace qapx::qap
