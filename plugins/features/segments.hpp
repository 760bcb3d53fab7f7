// What the features of segments and their oracle share. Class 0 is a single token outside any chunk, and the others are
// the types of chunk. The first rows of the constant block are the transitions, from each class and then from the
// start.
#pragma once

#include <set>
#include <sstream>
#include <ssvm/chunks.hpp>
#include <ssvm/plugin.hpp>

namespace segments {

struct Segment {
  std::size_t first, length, type;
};

/// Numbers the segments as items.
struct Lattice {
  /// The fitted state starts with the longest training chunk.
  explicit Lattice(const ssvm::Fitted& fitted) : types{"O"} {
    std::istringstream(fitted.state) >> longest;
    std::set<std::string_view> seen;
    for (const std::string& label : fitted.labels.names()) {
      if (const auto tag = ssvm::chunks::parse(label); tag && !tag->is_outside()) seen.insert(tag->type);
    }
    types.insert(types.end(), seen.begin(), seen.end());
  }

  std::size_t classes() const { return types.size(); }
  std::size_t longest_in(std::size_t tokens) const { return std::min(longest, tokens); }
  std::size_t item_of(Segment segment, std::size_t tokens) const {
    return (segment.first * longest_in(tokens) + segment.length - 1) * classes() + segment.type;
  }
  Segment segment_of(std::size_t item, std::size_t tokens) const {
    return {item / classes() / longest_in(tokens), item / classes() % longest_in(tokens) + 1, item % classes()};
  }

  std::vector<std::string> types;
  std::size_t longest = 1;
};

}  // namespace segments
