#include "trial/stored_model.hpp"

#include "data/limits.hpp"
#include "model/heaviest.hpp"
#include "readers/names.hpp"

namespace ssvm {
namespace {

Subset rows_with_weight(const Matrix& weights) {
  Subset rows;
  for (std::size_t r = 0; r < weights.rows; ++r) {
    const std::span row(&weights(r, 0), weights.columns);
    if (std::ranges::count(row, 0) < std::ssize(row)) rows.push_back(r);
  }
  return rows;
}

Subset heaviest_rows(const Matrix& weights) {
  Subset rows;
  for (const Subset& own : heaviest_features(weights, limits::named_features))
    rows.insert(rows.end(), own.begin(), own.end());
  return rows;
}

/// For each column of the training data, whether it has one of these ids.
std::vector<bool> columns_with(const std::vector<std::uint64_t>& ids, const Rows& rows) {
  std::vector<bool> is_listed(rows.width());
  for (const std::uint64_t id : ids) is_listed[std::ranges::lower_bound(rows.ids(), id) - rows.ids().begin()] = true;
  return is_listed;
}

void keep_only(const Subset& rows, Model& model) {
  const Matrix& all = model.weights.input;
  Matrix kept(rows.size(), all.columns);
  for (std::size_t k = 0; k < rows.size(); ++k) std::copy_n(&all(rows[k], 0), all.columns, &kept(k, 0));
  model.weights.input = std::move(kept);
  model.encoding.feature_ids = chosen_from(model.encoding.feature_ids, rows);
  model.encoding.omits_features = true;
}

}  // namespace

StoredModel model_to_store(Model model, const Trial& trial) {
  const Corpus& corpus = *trial.corpus;
  const Dataset& train = corpus.train();
  model.profile = corpus.profile;
  FeatureNames names;
  if (trial.task->features().features().rows != nullptr) return {std::move(model), corpus.schema, names};
  // Ids that are hashes say nothing, so some of their names are kept.
  if (has_hashed_features(corpus.schema) && !model.weights.expansion) {
    const bool is_sparse = trial.options.l1.has_value();
    const Subset rows = is_sparse ? rows_with_weight(model.weights.input) : heaviest_rows(model.weights.input);
    names =
        feature_names(train, corpus.schema, columns_with(chosen_from(model.encoding.feature_ids, rows), train.rows));
    // The length of a row of words depends on all of them.
    if (is_sparse && model.encoding.scaling.empty()) keep_only(rows, model);
  }
  return {std::move(model), corpus.schema, std::move(names)};
}

}  // namespace ssvm
