// Chunk tags, such as B-NP, I-NP and O, in the schemes IOB1, IOB2, IOBES, BILOU and BMES, with or without a type.
// B_NP and NP-B are the same tag, and 0 may stand for O.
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
  // How it is spelt.
  char letter = 'O';
  char separator = '-';
  bool has_type_first = false;
};

inline std::optional<Tag> parse(std::string_view text) {
  constexpr std::string_view letters = "BIMELSU";
  constexpr std::string_view places = "BIIEESS";
  const auto tag = [&](char letter, std::string_view type, char separator, bool has_type_first) {
    const std::size_t found = letters.find(letter);
    if (found == std::string_view::npos || (separator != '-' && separator != '_')) return std::optional<Tag>();
    return std::optional(Tag{places[found], type, letter, separator, has_type_first});
  };
  if (text == "O" || text == "0") return Tag{.letter = text[0]};
  if (text.size() == 1) return tag(text[0], {}, '-', false);
  if (text.size() < 3) return std::nullopt;
  if (const std::optional<Tag> usual = tag(text[0], text.substr(2), text[1], false)) return usual;
  return tag(text.back(), text.substr(0, text.size() - 2), text[text.size() - 2], true);
}

/// Whether the labels are the tags of a scheme. Unless they are spelt like B-NP they must look like one: B and M may
/// well be two diagnoses, and size-S and size-M two sizes.
template <class Texts>
bool are_tags(const Texts& labels) {
  std::string letters;
  for (const std::string_view label : labels) {
    const std::optional<Tag> tag = parse(label);
    if (!tag) return false;
    const bool is_usual = !tag->type.empty() && tag->separator == '-' && !tag->has_type_first;
    letters += is_usual ? '-' : tag->letter;
  }
  const auto has = [&](const char* any) { return letters.find_first_of(any) != std::string::npos; };
  return has("-") || (has("I") && has("BO")) || (has("B") && has("OEL"));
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

/// The chunks of `tags`, once the positions whose true tag is `unknown` have been taken out.
template <class Texts, class Truth>
std::vector<Chunk> among_known(const Texts& tags, const Truth& truth, std::string_view unknown) {
  std::vector<std::string_view> kept;
  for (std::size_t t = 0; t < truth.size(); ++t) {
    if (truth[t] != unknown) kept.emplace_back(tags[t]);
  }
  return find(kept);
}

}  // namespace ssvm::chunks
