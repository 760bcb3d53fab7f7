#include "model/machines/binary_machines.hpp"

#include <numeric>

#include "model/precomputed.hpp"
#include "model/resolve.hpp"
#include "scoring/kernels/pair_machines.hpp"
#include "scoring/score_errors.hpp"

namespace ssvm {
namespace {

/// A small machine computes one row of kernel values at a time, and only those that it reads, where a large one
/// computes many in a matrix product. That pays while its rows stay in the processor's cache.
constexpr std::size_t most_small_rows = 4096;
constexpr double most_small_entries = 1e6;

constexpr std::array<const char*, 2> sign_labels{"-1", "1"};

Training training_on_two_points(const Registry& registry) {
  static constexpr std::array points{-1.0, 1.0};
  const std::vector<std::string> labels(sign_labels.begin(), sign_labels.end());
  FitOptions options;
  options.features = {registry.suited_to(SSVM_TWO_CLASSES).name};
  return Preparer(registry, {{"train", std::make_shared<Dataset>(Dataset::of(Rows::dense(points, 1), labels))}})
      .prepare(options);
}

void resolve_machines_solver(LearnerOptions& options, const Training& binary, const Examples& examples) {
  resolve_solver(options, {options, binary.task->features(), binary.loss->plugin(), examples, SSVM_MARGIN, false});
}

}  // namespace

void require_solver_for_machines(LearnerOptions options, const Registry& registry) {
  const Training binary = training_on_two_points(registry);
  resolve_machines_solver(options, binary, binary.task->train());
}

BinaryMachines::BinaryMachines(const Training& training)
    : whole_(training.task->train()),
      rows_(whole_.inputs().input),
      binary_(training_on_two_points(*training.registry)),
      options_(static_cast<const LearnerOptions&>(training.options)),
      costs_(weights_of(training.problem(whole_), whole_.data().all(), training.options)),
      members_(training.task->features().fitted().labels.size()),
      class_costs_(members_.size()) {
  const double c = options_.cost() / (options_.risk == Risk::mean ? std::reduce(costs_.begin(), costs_.end()) : 1);
  for (std::size_t e = 0; e < costs_.size(); ++e) {
    costs_[e] *= c;
    if (costs_[e] == 0) continue;
    members_[class_of(e)].push_back(e);
    class_costs_[class_of(e)] += costs_[e];
  }
  options_.learner = &binary_machine;
  options_.c = 1;  // the examples' weights hold it
  options_.risk = Risk::sum;
  options_.class_weight = {};
  options_.relaxation.reset();
}

/// The positive one comes first.
Subset BinaryMachines::classes_of(Contestants sides) const {
  if (sides.negative) return {sides.positive, *sides.negative};
  Subset classes{sides.positive};
  for (std::size_t c = 0; c < members_.size(); ++c) {
    if (c != sides.positive) classes.push_back(c);
  }
  return classes;
}

BinaryMachine BinaryMachines::untrained(Contestants sides) const {
  const double of_positives = class_costs_[sides.positive];
  double of_negatives = 0;
  for (const std::size_t c : classes_of(sides)) of_negatives += c != sides.positive ? class_costs_[c] : 0;
  const double of_lighter_side = std::min(of_positives, of_negatives);
  BinaryMachine machine;
  machine.summary.dual = 0;
  machine.summary.primal = of_positives + of_negatives;
  // With no examples on one side, the other wins everywhere, at no cost.
  if (options_.intercept == Intercept::free || of_lighter_side == 0) {
    machine.intercept = of_positives > of_negatives ? 1 : -1;
    machine.summary.primal = options_.penalty_of(2) * of_lighter_side;
  }
  machine.summary.primal *= 1 + epsilon * error_growth(whole_.size());
  if (of_lighter_side == 0) machine.summary.end(Cause::gap_closed);
  return machine;
}

bool BinaryMachines::is_small(std::size_t examples) const {
  if (options_.is_linear() || options_.intercept != Intercept::free || options_.solver != "auto") return false;
  // A call on a user's kernel may cost more than a row of its values, as it does in Python.
  if (!options_.kernel_function.is_proven()) return false;
  const double entries_per_row = static_cast<double>(rows_.rows.values().size()) / static_cast<double>(whole_.size());
  return examples <= most_small_rows && static_cast<double>(examples) * entries_per_row <= most_small_entries;
}

const ClassKernels& BinaryMachines::class_kernels() const {
  std::call_once(has_kernels_, [&] {
    kernels_ =
        std::make_unique<ClassKernels>(options_.kernel_function, rows_, members_, options_.space().cache_bytes / 2);
  });
  return *kernels_;
}

/// One class after another.
BinaryMachines::Posed BinaryMachines::pose(Contestants sides) const {
  Posed posed{sides};
  for (const std::size_t c : classes_of(sides))
    posed.examples.insert(posed.examples.end(), members_[c].begin(), members_[c].end());
  return posed;
}

BinaryMachine BinaryMachines::unmeasured(Contestants sides, const Weights& start) const {
  const Posed posed = pose(sides);
  Subset columns(options_.is_linear() ? rows_.width() : 0);
  std::iota(columns.begin(), columns.end(), 0);
  BinaryMachine machine;
  machine.summary.dual = 0;
  keep_weights(start_of(posed, start, columns), options_.is_linear() ? columns : posed.examples, machine);
  return machine;
}

BinaryMachine BinaryMachines::fit(Contestants sides, Control control) const {
  Posed posed = pose(sides);
  std::optional<GramMatrix> gram;
  if (is_small(posed.examples.size())) {
    control.kernel_values = {.gram = &gram.emplace(class_kernels().of(classes_of(sides)))};
  } else {
    std::ranges::sort(posed.examples);
    // Only a machine on all the examples needs the same kernel values as the others.
    if (posed.examples.size() < whole_.size()) control.kernel_values = {};
  }
  const Examples examples(binary_.task->features(),
                          data_of(posed, gram ? Rows::empty(posed.examples.size()) : rows_of(posed.examples)));
  const Subset columns = options_.is_linear() ? columns_in_whole(examples.inputs().input.rows) : Subset();
  Weights start;
  if (control.start != nullptr) {
    start = start_of(posed, *control.start, columns);
    control.start = &start;
  }
  LearnerOptions options = options_;
  resolve_machines_solver(options, binary_, examples);
  return kept_of(posed, train(binary_.problem(examples), examples.data().all(), options, control), columns);
}

Rows BinaryMachines::rows_of(const Subset& examples) const {
  if (examples.size() == whole_.size()) return rows_.rows;
  if (options_.kernel_function.kind == Kernel::Kind::precomputed) return kernel_rows_of(rows_, examples);
  const Rows own = rows_.rows.only(examples);
  return options_.kernel_function.needs_same_columns() ? own.aligned_to(rows_.rows.ids()) : own;
}

std::shared_ptr<Dataset> BinaryMachines::data_of(const Posed& posed, Rows rows) const {
  const std::size_t count = posed.examples.size();
  auto data = std::make_shared<Dataset>();
  data->is_file = false;
  data->labelled = true;
  data->example_start.resize(count + 1);
  std::iota(data->example_start.begin(), data->example_start.end(), 0);
  data->labels.resize(count);
  data->targets.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_positive = class_of(posed.examples[i]) == posed.sides.positive;
    data->labels[i] = sign_labels[is_positive ? 1 : 0];
    data->targets[i] = is_positive ? 1 : -1;
  }
  data->weights = chosen_from(costs_, posed.examples);
  data->rows = std::move(rows);
  return data;
}

Subset BinaryMachines::columns_in_whole(const Rows& rows) const {
  const std::vector<std::uint64_t>& ids = rows_.rows.ids();
  Subset columns;
  columns.reserve(rows.width());
  for (const std::uint64_t id : rows.ids()) columns.push_back(std::ranges::lower_bound(ids, id) - ids.begin());
  return columns;
}

Weights BinaryMachines::start_of(const Posed& posed, const Weights& whole, const Subset& columns) const {
  const auto [positive, negative] = posed.sides;
  Weights start{.input = Matrix(options_.is_linear() ? columns.size() : posed.examples.size(), 1),
                .intercept = Matrix(1, 1)};
  const std::size_t pair = negative ? pair_number(positive, *negative, members_.size()) : 0;
  start.intercept(0, 0) = whole.pairs ? whole.pairs->intercepts[pair] : whole.intercept(0, positive);
  if (!options_.is_linear()) {
    for (std::size_t i = 0; i < posed.examples.size(); ++i) {
      const std::size_t e = posed.examples[i];
      start.input(i, 0) = whole.input(e, class_of(e) == positive ? negative.value_or(positive) : positive);
    }
  } else if (whole.expansion) {
    const RowView normal = whole.expansion->support_vectors[pair];
    for (std::size_t k = 0; k < normal.size; ++k) {
      const auto found = std::ranges::lower_bound(columns, normal.column[k]);
      if (found != columns.end() && *found == normal.column[k])
        start.input(found - columns.begin(), 0) = normal.value[k];
    }
  } else {
    for (std::size_t k = 0; k < columns.size(); ++k) start.input(k, 0) = whole.input(columns[k], positive);
  }
  return start;
}

/// `places` has the example or the feature of each row of the weights.
void BinaryMachines::keep_weights(const Weights& weights, ExampleList places, BinaryMachine& machine) {
  machine.intercept = weights.intercept.rows > 0 ? weights.intercept(0, 0) : 0;
  const auto count = weights.input.rows - static_cast<std::size_t>(std::ranges::count(weights.input.values, 0));
  machine.places.reserve(count);
  machine.coefficients.reserve(count);
  for (std::size_t j = 0; j < weights.input.rows; ++j) {
    if (weights.input(j, 0) == 0) continue;
    machine.places.push_back(places[j]);
    machine.coefficients.push_back(weights.input(j, 0));
  }
}

BinaryMachine BinaryMachines::kept_of(const Posed& posed, Solution solution, const Subset& columns) const {
  const Weights& weights = solution.weights;
  BinaryMachine machine{.summary = std::move(solution.summary)};
  machine.summary.trace = {};
  if (!weights.expansion) {
    keep_weights(weights, columns, machine);
    return machine;
  }
  keep_weights(weights, chosen_from(posed.examples, weights.expansion->training_rows), machine);
  for (std::size_t i = 0; i < posed.examples.size(); ++i) {
    const double sign = class_of(posed.examples[i]) == posed.sides.positive ? 1 : -1;
    if (solution.input_scores.rows == 0 || !(sign * solution.input_scores(i, 0) > 0))
      machine.doubtful.push_back(posed.examples[i]);
  }
  return machine;
}

}  // namespace ssvm
