// What users call the features that readers number.
#pragma once

#include <algorithm>

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

inline bool has_hashed_features(const Schema& schema) {
  return !schema.feature_template.empty() || schema.format == "crfsuite" ||
         std::ranges::any_of(schema.columns, &TableColumn::is_counted);
}

/// Of the wanted columns of the training data, where their ids are hashes.
FeatureNames feature_names(const Dataset& data, const Schema& schema, std::vector<bool> is_wanted);

/// Of all the features of a table, but for its words and letters.
FeatureNames feature_names(const Schema& schema);

}  // namespace ssvm
