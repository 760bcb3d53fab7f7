// Chunk tags, such as B-NP, I-NP and O, in the schemes IOB1, IOB2, IOBES, BILOU and BMES, with or without a type.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ssvm::chunks {

struct Tag {
  bool is_outside() const { return place == 'O'; }
  bool starts() const { return place == 'B' || place == 'S'; }
  bool ends() const { return place == 'E' || place == 'S'; }

  char place = 'O';  // B, I, E, S or O, whatever letters the scheme has for them
  std::string_view type = {};
};

inline std::optional<Tag> parse(std::string_view text) {
  constexpr std::string_view letters = "BIMELSU";
  constexpr std::string_view places = "BIIEESS";
  if (text == "O") return Tag{};
  const bool has_type = text.size() > 2 && text[1] == '-';
  if ((text.size() != 1 && !has_type) || letters.find(text[0]) == std::string_view::npos) return std::nullopt;
  return Tag{places[letters.find(text[0])], has_type ? text.substr(2) : ""};
}

/// Whether the labels are the tags of a scheme. Bare letters must look like one: B and M may well be two diagnoses.
template <class Texts>
bool are_tags(const Texts& labels) {
  const auto has = [&](std::string_view text) { return std::ranges::count(labels, text) > 0; };
  const auto is_tag = [](std::string_view label) { return parse(label).has_value(); };
  const auto has_type = [](std::string_view label) { return label.size() > 1; };
  if (!std::ranges::all_of(labels, is_tag)) return false;
  return std::ranges::any_of(labels, has_type) || (has("I") && (has("B") || has("O"))) ||
         (has("B") && (has("O") || has("E") || has("L")));
}

struct Chunk {
  auto operator<=>(const Chunk&) const = default;

  std::size_t first, last;
  std::string_view type;
};

/// The chunks as conlleval reads them: a tag that continues nothing starts a chunk, and any other text is outside.
/// The tags must outlive the chunks.
template <class Texts>
std::vector<Chunk> find(const Texts& tags) {
  std::vector<Chunk> found;
  bool is_open = false;
  for (std::size_t t = 0; t < tags.size(); ++t) {
    const Tag tag = parse(tags[t]).value_or(Tag{});
    if (!tag.is_outside()) {
      if (!is_open || tag.starts() || found.back().type != tag.type) found.push_back({t, t, tag.type});
      found.back().last = t;
    }
    is_open = !tag.is_outside() && !tag.ends();
  }
  return found;
}

/// Without those at or beside a position whose true tag is `unknown`, where nobody can say where a chunk ends.
template <class Texts>
std::vector<Chunk> away_from(std::string_view unknown, const Texts& truth, std::vector<Chunk> chunks) {
  std::erase_if(chunks, [&](const Chunk& chunk) {
    const std::size_t first = chunk.first > 0 ? chunk.first - 1 : 0;
    const std::size_t end = std::min(chunk.last + 2, truth.size());
    return std::count(truth.begin() + first, truth.begin() + end, unknown) > 0;
  });
  return chunks;
}

}  // namespace ssvm::chunks
