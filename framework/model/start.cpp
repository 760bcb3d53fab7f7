#include "model/start.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>
#include <unordered_map>

#include "model/resolve.hpp"
#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {
namespace {

constexpr std::size_t absent = SIZE_MAX;
/// For each new row or column, the old one that it takes its weights from.
using Sources = std::vector<std::size_t>;

Sources by_id(const std::vector<std::uint64_t>& ids, const std::vector<std::uint64_t>& old_ids) {
  Sources sources;
  for (const std::uint64_t id : ids) {
    const auto found = std::ranges::lower_bound(old_ids, id);
    sources.push_back(found != old_ids.end() && *found == id ? found - old_ids.begin() : absent);
  }
  return sources;
}

/// An axis with a block of places for each label is matched by the labels' names. Any other must be as long as it was.
Sources by_label(std::size_t count, std::size_t old_count, const FittedState& fitted, const FittedState& old) {
  Sources sources(count, absent);
  const std::size_t block = fitted.labels.empty() ? 0 : count / fitted.labels.size();
  if (count != block * fitted.labels.size() || old_count != block * old.labels.size()) {
    if (count == old_count) std::iota(sources.begin(), sources.end(), 0);
    return sources;
  }
  const Labels old_labels = Labels::of_distinct(old.labels);
  for (std::size_t place = 0; place < count; ++place) {
    const std::int32_t label = old_labels.find(fitted.labels[place / block]);
    if (label != SSVM_UNSEEN) sources[place] = label * block + place % block;
  }
  return sources;
}

/// Each support vector goes to one training row that the earlier model sees as equal to it.
Sources by_value(const Model& earlier, const Expansion& expansion, const Task& task) {
  std::unordered_multimap<std::uint64_t, std::size_t> left;
  for (std::size_t r = 0; r < expansion.support_vectors.count(); ++r)
    left.emplace(hash_of(expansion.support_vectors[r]), r);
  const ExampleRows& unscaled = task.unscaled().inputs().input;
  const ExampleRows seen{earlier.encoding.scaling.apply(unscaled.rows.aligned_to(earlier.encoding.feature_ids)),
                         unscaled.start};
  SparseRows units;
  Sources sources;
  for (const RowView row : as_support_vectors(expansion.kernel, seen, task.train().data().all(), units)) {
    const auto found = left.find(hash_of(row));
    sources.push_back(found != left.end() ? left.extract(found).mapped() : absent);
  }
  return sources;
}

Matrix rearranged(const Matrix& old, const Sources& rows, const Sources& columns) {
  Matrix matrix(rows.size(), columns.size());
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    if (rows[r] >= old.rows) continue;
    for (std::size_t c = 0; c < matrix.columns; ++c) {
      if (columns[c] != absent) matrix(r, c) = old(rows[r], columns[c]);
    }
  }
  return matrix;
}

/// Keeps w·x + b as it was, where the features are now on another scale.
void rescale(Weights& weights, const Sources& features, const Scaling& old, const Scaling& scaling) {
  for (std::size_t r = 0; r < features.size(); ++r) {
    if (features[r] == absent) continue;
    const auto [old_shift, old_factor] =
        old.empty() ? std::pair(0.0, 1.0) : std::pair(old.shift[features[r]], old.factor[features[r]]);
    const auto [shift, factor] = scaling.empty() ? std::pair(0.0, 1.0) : std::pair(scaling.shift[r], scaling.factor[r]);
    for (std::size_t c = 0; c < weights.input.columns; ++c) {
      const double raw = weights.input(r, c) * old_factor;
      weights.intercept(0, c) += raw * (shift - old_shift);
      weights.input(r, c) = factor != 0 ? raw / factor : 0;
    }
  }
}

/// For each new pair of classes, the old one that it takes its machine from. Two that have changed places take none.
Sources by_pair(const Sources& classes, std::size_t old_count) {
  Sources pairs;
  for (std::size_t a = 0; a < classes.size(); ++a) {
    for (std::size_t b = a + 1; b < classes.size(); ++b) {
      const bool is_old = classes[a] < classes[b] && classes[b] != absent;
      pairs.push_back(is_old ? pair_number(classes[a], classes[b], old_count) : absent);
    }
  }
  return pairs;
}

/// Each pair's w of a linear model, on the new features and their scale, which moves the intercepts too.
Expansion normals_of(const SparseRows& old, const Sources& pairs, const Sources& features, const Scaling& old_scaling,
                     const Scaling& scaling, std::vector<double>& intercepts) {
  SparseRows normals{.width = features.size()};
  for (std::size_t m = 0; m < pairs.size(); ++m) {
    Matrix old_normal(old.width, 1);
    const RowView row = pairs[m] != absent ? old[pairs[m]] : RowView();
    for (std::size_t k = 0; k < row.size; ++k) old_normal(row.column[k], 0) = row.value[k];
    Weights own{.input = rearranged(old_normal, features, {0}), .intercept = Matrix(1, 1)};
    rescale(own, features, old_scaling, scaling);
    for (std::size_t k = 0; k < features.size(); ++k) normals.add(k, own.input(k, 0));
    normals.end_row();
    intercepts[m] += own.intercept(0, 0);
  }
  return {{}, std::move(normals)};
}

}  // namespace

Weights start_from(const Model& earlier, const Training& training) {
  const Task& task = *training.task;
  const Weights& old = earlier.weights;
  const bool has_kernel = !training.options.is_linear();
  const Learner& learner = *training.options.learner;
  if (!training.options.takes_steps()) refuse("{} cannot start from a model", learner.name);
  const bool has_pairs =
      has_several_machines(training.options, task.features()) && learner.machines == Learner::Machines::for_pairs;
  if (old.pairs.has_value() != has_pairs)
    refuse("{} is one-vs-one, and {} is not", has_pairs ? "this model" : "the model to start from",
           has_pairs ? "the one to start from" : "this one");
  if (earlier.features.name != training.options.features.name)
    refuse("the model to start from has the features '{}', and this one '{}'", earlier.features.name,
           training.options.features.name);
  const bool had_kernel = old.expansion && !old.has_linear_pairs();
  if (had_kernel != has_kernel)
    refuse("the model to start from {}, and this one does{}; see `kernel`",
           has_kernel ? "has no kernel" : "has a kernel", has_kernel ? "" : " not");

  const Layout& layout = task.features().layout();
  const Encoding& encoding = task.encoding();
  const auto axis = [&](std::size_t count, std::size_t old_count) {
    return by_label(count, old_count, task.features().fitted(), earlier.fitted);
  };
  const Sources columns = axis(layout.input.columns, old.input.columns);
  const Sources rows =
      had_kernel ? by_value(earlier, *old.expansion, task) : by_id(encoding.feature_ids, earlier.encoding.feature_ids);
  const Sources pairs = has_pairs ? by_pair(columns, old.input.columns) : Sources();
  std::optional<PairMachines> machines;
  if (old.pairs) {
    std::vector<double>& intercepts = machines.emplace().intercepts;
    for (const std::size_t pair : pairs) intercepts.push_back(pair != absent ? old.pairs->intercepts[pair] : 0);
    if (old.expansion && !has_kernel) {
      Expansion normals = normals_of(old.expansion->support_vectors, pairs, rows, earlier.encoding.scaling,
                                     encoding.scaling, intercepts);
      return {.expansion = std::move(normals), .pairs = std::move(machines)};
    }
  }
  Weights weights{.input = rearranged(old.input, rows, columns),
                  .intercept = rearranged(old.intercept, {0}, columns),
                  .edge = rearranged(old.edge, by_id(encoding.edge_feature_ids, earlier.encoding.edge_feature_ids),
                                     axis(layout.edge.columns, old.edge.columns)),
                  .constant = rearranged(old.constant, axis(layout.constant.rows, old.constant.rows),
                                         axis(layout.constant.columns, old.constant.columns))};
  weights.pairs = std::move(machines);
  if (!has_kernel) rescale(weights, rows, earlier.encoding.scaling, encoding.scaling);
  return weights;
}

}  // namespace ssvm
