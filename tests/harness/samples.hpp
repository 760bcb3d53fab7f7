// Small random data files, for each structure.
#pragma once

#include <string>

#include "support/random.hpp"

namespace ssvm::test {

/// Groups of 1 to `longest` lines, with labels from 0 below `labels`. The first has every label.
std::string random_sequences(Random& random, std::size_t count, std::size_t longest, std::size_t labels);
/// Edges for those groups, some repeated, reversed or with features.
std::string random_edges(Random& random, const std::string& sequences);
/// Sets of the labels 0 to 4, some empty.
std::string random_label_sets(Random& random, std::size_t count);
/// CoNLL-U sentences of 1 to `longest` words, some with crossing arcs.
std::string random_treebank(Random& random, std::size_t count, std::size_t longest);
/// For the labels 0 below `labels`, with some mistakes free.
std::string random_costs(Random& random, std::size_t labels);

}  // namespace ssvm::test
