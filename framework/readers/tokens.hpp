// From the text of tokens to their rows, whatever file or program they come from.
#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"

namespace ssvm {

/// From 0, among a token's columns.
std::size_t label_column(const Schema& schema);

/// Settles the schema on the training tokens. If it had no template, it gets the usual one, and the columns that that
/// uses are returned, in words.
std::optional<std::string> settle_tokens(Dataset& data, Schema& schema);

void add_token_features(Dataset& data, const Schema& schema);

}  // namespace ssvm
