// The features of the arcs of a dependency tree.
#pragma once

#include <ssvm/plugin.hpp>

#include "fnv.hpp"

namespace dependency {

inline constexpr std::size_t form_field = 0;
inline constexpr std::size_t upos_field = 2;
inline constexpr std::size_t xpos_field = 3;

/// The words and tags of a sentence, with the root at 0.
class Sentence {
 public:
  explicit Sentence(const ssvm::Example& x) : words_{hash_of("<root>")}, tags_(words_), fine_tags_(words_) {
    for (std::size_t line = 0; line < x.lines; ++line) {
      const auto field = [&](std::size_t number) { return hash_of(x.text[line * x.fields + number]); };
      words_.push_back(field(form_field));
      tags_.push_back(field(upos_field));
      fine_tags_.push_back(field(xpos_field) ^ tags_.back());
    }
  }

  /// The first-order templates of McDonald, Crammer and Pereira (2005), each joined with the arc's
  /// direction and some with its length too.
  void arc_features(std::size_t head, std::size_t word, std::vector<std::uint64_t>& ids) const {
    const auto [left, right] = std::minmax(head, word);
    const std::size_t length = right - left;
    const std::uint64_t direction = head < word ? 1 : 2;
    const std::uint64_t span = 3 * (length > 10 ? 7 : length > 5 ? 6 : length) + direction;
    std::uint64_t kind = 0;
    const auto add = [&](std::initializer_list<std::uint64_t> parts) {
      std::uint64_t id = ++kind;
      for (const std::uint64_t part : parts) id = extended(id, part);
      ids.push_back(id);
    };
    const std::uint64_t head_tag = tags_[head];
    const std::uint64_t word_tag = tags_[word];
    for (const std::uint64_t arc : {direction, span}) {
      add({arc, head_tag});
      add({arc, word_tag});
      add({arc, head_tag, word_tag});
      add({arc, fine_tags_[head], fine_tags_[word]});
      add({arc, words_[head], word_tag});
      add({arc, head_tag, words_[word]});
      add({arc, words_[head], words_[word]});
      add({arc, head_tag, tag(head + 1), word_tag});
      add({arc, head_tag, tag(head - 1), word_tag});
      add({arc, head_tag, tag(word + 1), word_tag});
      add({arc, head_tag, tag(word - 1), word_tag});
    }
    add({direction, words_[head]});
    add({direction, head_tag, word_tag, words_[word - 1]});
    for (const std::size_t beside_head : {head - 1, head + 1}) {
      for (const std::size_t beside_word : {word - 1, word + 1})
        add({direction, head_tag, tag(beside_head), word_tag, tag(beside_word)});
    }
    const std::uint64_t between_kind = kind;
    for (std::size_t between = left + 1; between < right; ++between) {
      kind = between_kind;
      const bool is_first = std::find(&tags_[left + 1], &tags_[between], tags_[between]) == &tags_[between];
      if (is_first) add({direction, head_tag, tags_[between], word_tag});
    }
  }

  /// For the relations. Most of their features belong to one end of an arc and its direction, and are summed once for
  /// all the arcs that share them.
  std::array<std::uint64_t, 8> features_of_word(std::size_t word, bool is_rightward) const {
    const std::uint64_t kind = is_rightward ? 100 : 200;
    return {id_of({kind}),
            id_of({kind + 1, words_[word]}),
            id_of({kind + 2, fine_tags_[word]}),
            id_of({kind + 3, tags_[word], word_at(word - 1)}),
            id_of({kind + 4, tags_[word], word_at(word + 1)}),
            id_of({kind + 5, tags_[word], tag(word - 1), tag(word - 2)}),
            id_of({kind + 6, tags_[word], tag(word - 1), tag(word + 1)}),
            id_of({kind + 7, tags_[word], word_at(word - 2)})};
  }

  std::array<std::uint64_t, 2> features_of_head(std::size_t head, bool is_rightward) const {
    const std::uint64_t kind = is_rightward ? 300 : 400;
    return {id_of({kind, fine_tags_[head]}), id_of({kind + 1, tags_[head], tag(head - 1), tag(head + 1)})};
  }

  std::array<std::uint64_t, 5> features_of_both(std::size_t head, std::size_t word) const {
    const std::uint64_t kind = head < word ? 500 : 600;
    const std::size_t length = std::min<std::size_t>(std::max(head, word) - std::min(head, word), 4);
    return {id_of({kind, tags_[head], tags_[word], length}), id_of({kind + 1, words_[head], tags_[word]}),
            id_of({kind + 2, tags_[head], words_[word]}), id_of({kind + 3, words_[head], words_[word]}),
            id_of({kind + 4, tags_[head], tags_[word], tag(word - 1)})};
  }

 private:
  static std::uint64_t id_of(std::initializer_list<std::uint64_t> parts) {
    std::uint64_t id = 0;
    for (const std::uint64_t part : parts) id = extended(id, part);
    return id;
  }

  std::uint64_t word_at(std::size_t at) const { return at < words_.size() ? words_[at] : 0; }
  std::uint64_t tag(std::size_t at) const { return at < tags_.size() ? tags_[at] : 0; }

  std::vector<std::uint64_t> words_, tags_, fine_tags_;
};

}  // namespace dependency
