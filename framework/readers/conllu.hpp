#pragma once

#include "data/dataset.hpp"
#include "readers/text_file.hpp"

namespace ssvm {

inline constexpr std::size_t conllu_fields = 10;
inline constexpr std::size_t head_field = 6;

/// CoNLL-U or CoNLL-X. The label is HEAD, and the text is FORM, LEMMA, the two tags and FEATS.
Dataset read_conllu(TextFile& file);

/// A form may hold spaces, so tabs separate the fields, unless the line has none.
std::vector<std::string> conllu_cells(std::string_view line);

/// Whether the ID is that of a multiword token or an empty node, which are not words of the tree.
bool is_extra_node(std::string_view id);

}  // namespace ssvm
