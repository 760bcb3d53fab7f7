#include "model/machines/joined_weights.hpp"

#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {
namespace {

/// A column of weights for each class.
Weights join_columns(std::size_t features, std::span<const BinaryMachine> machines) {
  Weights weights{Matrix(features, machines.size())};
  for (std::size_t c = 0; c < machines.size(); ++c) {
    for (std::size_t k = 0; k < machines[c].places.size(); ++k)
      weights.input(machines[c].places[k], c) = machines[c].coefficients[k];
  }
  return weights;
}

/// Each pair's w as a sparse row.
Weights join_normals(std::size_t features, std::size_t classes, std::span<const Contestants> sides,
                     std::span<const BinaryMachine> machines) {
  SparseRows normals{.width = features};
  PairMachines pairs;
  for (std::size_t m = 0; m < machines.size(); ++m) {
    for (std::size_t k = 0; k < machines[m].places.size(); ++k)
      normals.add(machines[m].places[k], machines[m].coefficients[k]);
    normals.end_row();
    pairs.class_of_vector.push_back(sides[m].positive);
  }
  return {.input = Matrix(0, classes), .expansion = Expansion{{}, std::move(normals)}, .pairs = std::move(pairs)};
}

/// One expansion over all the machines' support vectors.
Weights join_expansions(const Training& training, const std::vector<Subset>& members,
                        std::span<const Contestants> sides, std::span<const BinaryMachine> machines) {
  const Examples& examples = training.task->train();
  const ExampleRows& rows = examples.inputs().input;
  std::vector<bool> is_used(examples.size());
  for (const BinaryMachine& machine : machines) {
    for (const std::size_t e : machine.places) is_used[e] = true;
  }
  Expansion expansion{training.options.kernel_function, {.width = rows.width()}};
  PairMachines pairs;
  Subset place_of(examples.size());
  // By class, so that neighbours add to the same machines.
  for (std::size_t c = 0; c < members.size(); ++c) {
    for (const std::size_t e : members[c]) {
      if (!is_used[e]) continue;
      place_of[e] = expansion.training_rows.size();
      expansion.training_rows.push_back(e);
      pairs.class_of_vector.push_back(c);
    }
  }
  SparseRows units;
  for (const RowView row : as_support_vectors(expansion.kernel, rows, expansion.training_rows, units))
    expansion.support_vectors.append(row);

  Weights weights{Matrix(expansion.training_rows.size(), members.size()), std::move(expansion)};
  for (std::size_t m = 0; m < machines.size(); ++m) {
    const auto [positive, negative] = sides[m];
    for (std::size_t k = 0; k < machines[m].places.size(); ++k) {
      const std::size_t place = place_of[machines[m].places[k]];
      const std::size_t column = pairs.class_of_vector[place] == positive ? negative.value_or(positive) : positive;
      weights.input(place, column) = machines[m].coefficients[k];
    }
  }
  if (sides.front().negative) weights.pairs = std::move(pairs);
  return weights;
}

}  // namespace

Weights join_machines(const Training& training, const std::vector<Subset>& members, std::span<const Contestants> sides,
                      std::span<const BinaryMachine> machines) {
  const std::size_t features = training.task->train().inputs().input.width();
  Weights weights;
  if (!training.options.is_linear()) {
    weights = join_expansions(training, members, sides, machines);
  } else if (sides.front().negative) {
    weights = join_normals(features, members.size(), sides, machines);
  } else {
    weights = join_columns(features, machines);
  }
  if (weights.pairs) {
    for (const BinaryMachine& machine : machines) weights.pairs->intercepts.push_back(machine.intercept);
    return weights;
  }
  weights.intercept = Matrix(1, machines.size());
  for (std::size_t c = 0; c < machines.size(); ++c) weights.intercept(0, c) = machines[c].intercept;
  return weights;
}

}  // namespace ssvm
