// Chunks as conlleval finds them, in tags such as B-NP, I-NP and O (and E-, S- for ends and singles).
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace chunks {

struct Chunk {
  std::size_t first, last;
  std::string_view type;
  auto operator<=>(const Chunk&) const = default;
};

inline bool is_chunk_tag(std::string_view tag) {
  return tag.size() > 2 && tag[1] == '-' && tag.find_first_of("BIES") == 0;
}

inline bool are_chunk_tags(std::span<const std::string> labels) {
  return std::ranges::all_of(labels, [](const std::string& label) { return label == "O" || is_chunk_tag(label); });
}

/// `tag_at(t)` gives the tag of position t. An I- tag that continues nothing starts a chunk.
template <class TagAt>
std::vector<Chunk> find(std::size_t length, const TagAt& tag_at) {
  std::vector<Chunk> found;
  bool is_open = false;
  for (std::size_t t = 0; t < length; ++t) {
    const std::string_view tag = tag_at(t);
    if (!is_chunk_tag(tag)) {
      is_open = false;
      continue;
    }
    if (!is_open || tag[0] == 'B' || tag[0] == 'S' || found.back().type != tag.substr(2))
      found.push_back({t, t, tag.substr(2)});
    found.back().last = t;
    is_open = tag[0] == 'B' || tag[0] == 'I';
  }
  return found;
}

}  // namespace chunks
