#pragma once

#include "data/dataset.hpp"
#include "readers/format.hpp"

namespace ssvm {

inline constexpr std::size_t conllu_fields = 10;
inline constexpr std::size_t upos_field = 3;
inline constexpr std::size_t head_field = 6;

bool is_conllu(const Sample& sample);

/// A form may hold spaces, so tabs separate the fields, unless the line has none.
std::vector<std::string> conllu_cells(std::string_view line);

/// Whether the ID is that of a multiword token or an empty node, which are not words of the tree.
bool is_extra_node(std::string_view id);

/// In the fields that a parser reads.
void count_gaps_in_words(Dataset& data);

}  // namespace ssvm
