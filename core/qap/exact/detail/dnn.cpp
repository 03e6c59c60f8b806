#include "qapx/core/qap/exact/detail/dnn.hpp"

#include <bit>
#include <numeric>

namespace qapx::qap::detail {
namespace {

std::size_t node_bytes(const LiftedShape& shape) {
  Arena arena;
  static_cast<void>(LiftedNode(shape, arena));
  return arena.used();
}

std::size_t offset_of(const Relaxation& relaxation, const void* array) {
  return static_cast<const std::byte*>(array) - relaxation.block.data();
}

/// The floats that a matrix takes in a block, which keeps each array aligned.
std::size_t matrix_floats(const LiftedShape& shape) {
  return round_up<std::size_t>(shape.entries(), 4);
}

double root_mean_square(const Matrix<Cost>& matrix) {
  double sum = 0;
  for (const Cost entry : matrix.values()) sum += std::pow(static_cast<double>(entry), 2);
  return std::sqrt(sum) / matrix.rows();
}

/// What all facilities pay at each location, beyond the least that each pays anywhere.
std::vector<Cost> location_charges(const Matrix<Cost>& linear) {
  std::vector<Cost> charges(linear.rows(), 2 * kMaxCost);
  for (int i = 0; i < linear.rows(); ++i) {
    const Cost cheapest = std::ranges::min(linear.row(i));
    for (int a = 0; a < linear.rows(); ++a)
      charges[a] = std::min(charges[a], linear(i, a) - cheapest);
  }
  return charges;
}

std::vector<int> positions(const std::vector<int>& some, const std::vector<int>& all) {
  std::vector<int> result;
  result.reserve(some.size());
  for (const int id : some)
    result.push_back(static_cast<int>(std::ranges::lower_bound(all, id) - all.begin()));
  return result;
}

double total(const std::vector<double>& sums, std::size_t first, std::size_t count) {
  return std::accumulate(&sums[first], &sums[first] + count, 0.0);
}

/// The dual that keeps Y on the face grows by about 1 / m^3 of the penalty in an iteration, and
/// must match the costs before the penalty has fallen. Too high a start costs only a few windows.
double first_penalty(const Problem& problem) {
  const double m = problem.size();
  return 16 * m * std::pow(std::max(1.0, m / 40), 3) * root_mean_square(problem.flow) *
         root_mean_square(problem.distance);
}

/// A large penalty builds up the dual quickly, and a small one refines it. So the penalty starts
/// high, and then moves until the dual outweighs the primal by a fixed factor.
double adapted_penalty(const Relaxation& relaxation, double state_squares, double primal_squares) {
  constexpr double kDualOverPrimal = 4;
  const double ratio = std::sqrt(std::max(0.0, state_squares / primal_squares - 1));
  const double factor = std::clamp(std::sqrt(ratio / kDualOverPrimal), 0.7, 1.25);
  return std::max(relaxation.least_penalty, relaxation.node.penalty * factor);
}

AssignmentBound outer_bound(const Relaxation& relaxation) {
  const Matrix<Cost>& linear = relaxation.part.problem.linear;
  Matrix<double> costs(linear.rows(), linear.rows());
  for (std::size_t p = 0; p < costs.values().size(); ++p) {
    const auto own = static_cast<double>(linear.values()[p]);
    costs.values()[p] = own - 2 * kEpsilon * std::abs(own) + relaxation.pairings[p].cost;
  }
  return assignment_bound(costs);
}

}  // namespace

bool has_relaxation(const Problem& problem) {
  return problem.size() >= 4 && root_mean_square(problem.flow) > 0 &&
         root_mean_square(problem.distance) > 0;
}

int default_sign_steps() { return backend_is_gpu() ? 9 : 0; }

DnnSolver::DnnSolver(const Device& device, const Root& root, int capacity, int threads)
    : device_(device),
      root_(root),
      capacity_(capacity),
      charges_(location_charges(root.problem().linear)),
      algebra_(device, threads),
      nodes_(device, "qapx::dnn::nodes", capacity),
      work_(device, "qapx::dnn::work", capacity * work_bytes({root.size(), 0})),
      sums_(device, "qapx::dnn::sums", capacity * 2 * (root.size() * root.size() + 16)),
      pairings_(device, "qapx::dnn::pairings", capacity * root.size() * root.size()) {}

std::size_t DnnSolver::bytes_each(int size, int regions) {
  const LiftedShape shape(size, regions);
  // Two of the three are for the ancestors' warm starts.
  return 3 * node_bytes(shape) + work_bytes(shape);
}

double DnnSolver::iteration_seconds(const DeviceTraits& device, int size) {
  const double order = LiftedShape(size, 0).order;
  if (device.is_gpu()) return order * order * (1.2e-11 * order + 4e-9) / device.units;
  return order * order * (6e-11 * order + 2.5e-8);
}

Rounds DnnSolver::rounds(int size) {
  auto found = schedules_.find(size);
  if (found == schedules_.end()) {
    // Two triples with the same sum, modulo the size, have no pair in common.
    std::vector<Triple> triples;
    std::vector<int> ends;
    for (int sum = 0; sum < size; ++sum) {
      for (int low = 0; low < size; ++low) {
        for (int middle = low + 1; middle < size; ++middle) {
          const int high = (sum + 2 * size - low - middle) % size;
          using Byte = std::uint8_t;
          if (high > middle) triples.push_back({Byte(low), Byte(middle), Byte(high)});
        }
      }
      ends.push_back(static_cast<int>(triples.size()));
    }
    found =
        schedules_.emplace(size, Schedule{{device_, "qapx::dnn::triples", triples}, ends}).first;
  }
  return {found->second.triples.data(), found->second.ends};
}

void DnnSolver::write_costs(const Relaxation& relaxation) const {
  const auto& [problem, facilities, locations, pinned] = relaxation.part;
  const int m = problem.size();
  const int regions = relaxation.shape.regions;
  std::vector<std::byte> bytes(offset_of(relaxation, relaxation.node.state));
  const auto staged = [&]<class T>(T* array) {
    return reinterpret_cast<T*>(bytes.data() + offset_of(relaxation, array));
  };
  const LiftedNode& node = relaxation.node;
  std::ranges::copy(problem.flow.values(), staged(node.flow));
  std::ranges::copy(problem.distance.values(), staged(node.distance));
  std::ranges::copy(problem.distance.values(), staged(node.rough_distance));
  // Single precision would lose the linear costs beside what whole rows and columns have in common,
  // so that is subtracted. The columns lose the same amounts in every node, since a warm start's
  // dual has adapted to them.
  std::vector<Cost> row(m);
  for (int i = 0; i < m; ++i) {
    for (int a = 0; a < m; ++a) row[a] = problem.linear(i, a) - charges_[locations[a]];
    const Cost cheapest = std::ranges::min(row);
    for (int a = 0; a < m; ++a)
      staged(node.rough_linear)[i * m + a] = static_cast<float>(row[a] - cheapest);
  }
  for (int a = 0; a < m; ++a) {
    staged(node.regions_of)[a] = root_.regions().of_location[locations[a]];
    for (int b = 0; b < m; ++b)
      staged(node.rough_return)[a * m + b] = static_cast<float>(problem.distance(b, a));
  }
  // A toll moves only the entries that are positive, so the multipliers' steps can be longer than
  // if all were. Below a share of 0.8 they oscillate on regular grids, the small ones first.
  const double positive_share = m < 8 ? 1 : 0.85;
  for (int r = 0; r < regions; ++r) {
    for (int s = 0; s <= r; ++s) {
      int in[4] = {};
      for (const std::uint32_t bits : std::span(staged(node.regions_of), m))
        ++in[(bits >> r & 1) * 2 + (bits >> s & 1)];
      staged(node.overlaps)[r * regions + s] = staged(node.overlaps)[s * regions + r] =
          static_cast<float>(2 * positive_share * (in[0] * in[3] + in[1] * in[2]));
    }
  }
  relaxation.block.write(bytes);
}

const Buffer<float>& DnnSolver::on_device(const std::shared_ptr<const WarmStart>& start) {
  if (const auto found = uploaded_.find(start); found != uploaded_.end()) return found->second;
  std::erase_if(uploaded_, [](const auto& entry) { return entry.first.expired(); });
  if (std::ssize(uploaded_) >= 2 * capacity_) uploaded_.erase(uploaded_.begin());
  return uploaded_.try_emplace(start, device_, "qapx::dnn::start", start->arrays).first->second;
}

void DnnSolver::descend(Relaxation& relaxation, const std::shared_ptr<const WarmStart>& from) {
  const Subproblem& part = relaxation.part;
  const int m = relaxation.shape.size;
  const LiftedShape old(static_cast<int>(from->facilities.size()), root_.regions().count);
  const float* const state = from->arrays.data();
  const float* const primal = state + matrix_floats(old);
  const auto at = [&](int p, int q) { return static_cast<std::size_t>(p) * old.pairings + q; };

  std::vector<int> fixed;
  for (int i = 0; i < old.size; ++i) {
    const int location = part.pinned[from->facilities[i]];
    if (location != kNobody)
      fixed.push_back(i * old.size + positions({location}, from->locations)[0]);
  }
  const auto pull_on = [&](int p) {
    float sum = 0;
    for (const int f : fixed) sum += state[at(f, p)] - primal[at(f, p)];
    return sum;
  };
  float constant = 0;
  for (const int f : fixed) constant += pull_on(f);

  std::vector<int> indices = positions(part.facilities, from->facilities);
  std::ranges::copy(positions(part.locations, from->locations), std::back_inserter(indices));
  for (const int f : fixed) {
    const std::uint32_t regions = root_.regions().of_location[from->locations[f % old.size]];
    indices.insert(indices.end(), {f / old.size, static_cast<int>(regions)});
  }
  std::vector<float> terms(2 * m * m, 1);
  for (int p = 0; p < m * m; ++p) {
    const int was = indices[p / m] * old.size + indices[m + p % m];
    terms[p] = pull_on(was) + constant / static_cast<float>(2 * m);
    // The probability conditional on the fixed pairing. It is damped, since it says little if that
    // pairing was itself unlikely.
    const float doubt = 0.3F / static_cast<float>(m);
    const float chance = primal[at(was, was)];
    if (fixed.size() > 1 || chance <= 0) continue;
    const float both = std::min(1.0F, primal[at(fixed[0], was)] / chance);
    terms[m * m + p] = std::sqrt((both + doubt) / (primal[at(fixed[0], fixed[0])] + doubt));
  }

  const Buffer<int> index_array(device_, "qapx::dnn::descent", indices);
  const Buffer<float> term_array(device_, "qapx::dnn::descent", terms);
  const float* const arrays = device_.traits().is_gpu() ? on_device(from).data() : state;
  start_warm(device_, relaxation.shape, relaxation.node,
             {old, arrays, arrays + matrix_floats(old),
              reinterpret_cast<const Multipliers*>(arrays + 2 * matrix_floats(old)),
              index_array.data(), index_array.data() + m, index_array.data() + 2 * m,
              static_cast<int>(fixed.size()), term_array.data(), term_array.data() + m * m},
             rounds(m));
  relaxation.node.penalty = from->penalty;
  relaxation.next_penalty = from->penalty;
  relaxation.is_warm = true;
}

Relaxation DnnSolver::start(Subproblem part, const std::shared_ptr<const WarmStart>& from) {
  const int regions = root_.regions().count;
  const LiftedShape shape(part.problem.size(), regions);
  if (spare_.empty())
    spare_.emplace_back(device_, "qapx::dnn::node", node_bytes({root_.size(), regions}));
  Arena arena(spare_.back().data());
  Relaxation relaxation{std::move(part), std::move(spare_.back()), shape, {shape, arena}};
  spare_.pop_back();
  write_costs(relaxation);

  const double first = first_penalty(relaxation.part.problem);
  relaxation.least_penalty = 2e-5 * first;
  if (from) {
    descend(relaxation, from);
  } else {
    start_cold(device_, shape, relaxation.node);
    relaxation.next_penalty = relaxation.node.penalty = first;
  }
  return relaxation;
}

LiftedBatch DnnSolver::upload(std::span<Relaxation* const> batch) {
  std::vector<LiftedNode> nodes;
  for (const Relaxation* relaxation : batch) nodes.push_back(relaxation->node);
  nodes_.write(nodes);
  return {device_,       algebra_,     batch[0]->shape, static_cast<int>(batch.size()),
          nodes_.data(), work_.data(), sums_.data()};
}

bool DnnSolver::iterate(std::span<Relaxation* const> batch, int window, int steps,
                        const GiveUp& give_up) {
  for (Relaxation* const relaxation : batch) {
    relaxation->node.rescale = relaxation->node.penalty / relaxation->next_penalty;
    relaxation->node.penalty = relaxation->next_penalty;
  }
  const LiftedBatch lifted = upload(batch);
  const LiftedShape& shape = lifted.shape;
  const Rounds schedule = rounds(shape.size);
  // The queue would otherwise hold seconds of work when the time is up.
  const bool is_long = iteration_seconds(device_.traits(), shape.size) * lifted.count > 0.01;
  constexpr int kSweeps = 2;
  open_window(lifted);
  for (int iteration = 1; iteration <= window; ++iteration) {
    if (is_long) device_.fence();
    if (give_up()) return false;
    project_on_cone(lifted, steps, iteration == window);
    project_on_polytope(lifted, schedule, kSweeps, iteration == 1, iteration == window);
  }
  bound_pairings(lifted, window, pairings_.data(), nullptr);

  const std::vector<double> sums = sums_.read(0, 2 * batch.size() * shape.order);
  const std::vector<PairingBound> pairings = pairings_.read(0, batch.size() * shape.pairings);
  for (std::size_t k = 0; k < batch.size(); ++k) {
    Relaxation& relaxation = *batch[k];
    relaxation.iterations += window;
    relaxation.window = window;
    const auto first = pairings.begin() + static_cast<std::ptrdiff_t>(k * shape.pairings);
    relaxation.pairings.assign(first, first + shape.pairings);
    relaxation.estimate = outer_bound(relaxation);
    relaxation.next_penalty =
        adapted_penalty(relaxation, total(sums, k * shape.order, shape.order),
                        total(sums, (batch.size() + k) * shape.order, shape.order));
  }
  return true;
}

std::vector<double> DnnSolver::certify(std::span<Relaxation* const> batch,
                                       std::span<const double> allowances) {
  const LiftedBatch lifted = upload(batch);
  const LiftedShape& shape = lifted.shape;
  // The loss in the bound for each unit of the dual sum's greatest eigenvalue. A permutation has
  // x'x = size.
  const auto price = [&](std::size_t k) {
    return shape.size * batch[k]->node.penalty / batch[k]->window;
  };
  std::vector<double> shifts(batch.size());
  for (std::size_t k = 0; k < batch.size(); ++k)
    shifts[k] = std::max(0.0, allowances[k] / price(k));
  const Buffer<double> shift_array(device_, "qapx::dnn::shifts", shifts);
  factor_duals(lifted, shift_array.data());

  const std::vector<double> sums = sums_.read(0, batch.size() * (shape.pairings + shape.order));
  std::vector<double> bounds;
  for (std::size_t k = 0; k < batch.size(); ++k) {
    const double norm = std::sqrt(total(sums, k * shape.pairings, shape.pairings));
    const double residual =
        std::sqrt(total(sums, batch.size() * shape.pairings + k * shape.order, shape.order));
    // The shifted matrix is the factor's square plus the residual, whatever the library did. The
    // other terms allow for the rounding of the reflection, and of that square.
    const double order = shape.order;
    const double trace = order * shifts[k] + std::sqrt(order) * (norm + residual);
    const double eigenvalue = shifts[k] + 1.001 * residual +
                              kEpsilon * (256 * (shape.size + 8) * norm + 4 * (order + 8) * trace);
    const double estimate = batch[k]->estimate.value;
    bounds.push_back(estimate - 2 * kEpsilon * std::abs(estimate) - price(k) * eigenvalue);
  }
  return bounds;
}

WarmStart DnnSolver::save(const Relaxation& relaxation) const {
  const LiftedNode& node = relaxation.node;
  const auto arrays =
      Buffer<float>::borrow(device_, node.state, saved_bytes(relaxation) / sizeof(float));
  return {relaxation.part.facilities, relaxation.part.locations, node.penalty, arrays.read()};
}

DnnWitness DnnSolver::witness(Relaxation& relaxation) {
  const LiftedShape& shape = relaxation.shape;
  const LiftedNode& node = relaxation.node;
  const Buffer<double> prices(device_, "qapx::dnn::prices", shape.pairings * shape.size);
  Relaxation* const batch[] = {&relaxation};
  bound_pairings(upload(batch), relaxation.window, pairings_.data(), prices.data());
  auto* const multipliers = reinterpret_cast<float*>(node.multiplier_sum);
  return {node.penalty / relaxation.window,
          Buffer<float>::borrow(device_, node.dual_sum, shape.entries()).read(),
          Buffer<float>::borrow(device_, multipliers, 4 * shape.multipliers()).read(),
          prices.read()};
}

}  // namespace qapx::qap::detail
