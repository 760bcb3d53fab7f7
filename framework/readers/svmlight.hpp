#pragma once

#include "data/dataset.hpp"
#include "readers/schema.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

/// Reads `[LABEL] [qid:NAME] [cost:WEIGHT] INDEX:VALUE ... [# comment]` lines. Neighbours with one qid form an example.
Dataset read_svmlight(TextFile& file, const Schema& schema);

/// Replaces `row` with the INDEX:VALUE pairs in `text`, sorted. Throws InputError with the cause alone.
void parse_features(std::string_view text, std::vector<Feature>& row);

}  // namespace ssvm
