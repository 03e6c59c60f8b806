// Instances and results as bytes, for the ranks of one job.
#pragma once

#include <string>

#include "qapx/qap.hpp"

namespace qapx::app::detail {

struct Order {
  qap::Instance instance;  ///< Its labels are not sent.
  qap::Assignment start;
};

struct Delivery {
  std::string error;  ///< If this is set, the task failed and has no result.
  bool is_bad_input = false;
  qap::Result result;  ///< Without alternatives.
  std::vector<RunRecord> records;
  std::vector<std::string> warnings;
};

std::string pack(const qap::Instance& instance, const qap::Assignment& start);
std::string pack(const Delivery& delivery);
Order unpack_order(const std::string& bytes);
Delivery unpack_delivery(const std::string& bytes);

}  // namespace qapx::app::detail
