#pragma once

#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>
#include <ssvm/views.hpp>

namespace ssvm::chunks {

/// How a file spells its chunks.
class Scheme {
 public:
  enum class Kind : std::uint8_t {
    iob2,  // B starts every chunk
    iob1,  // B only parts two chunks of one type
    iobes  // E ends a chunk, and S is one of a single token
  };

  explicit Scheme(Kind kind) : Scheme(kind, std::string(usual_spelling)) {}

  /// The one that most of the chunks follow.
  static Scheme of(std::span<const Example> examples, const std::vector<std::string>& labels) {
    std::string spelling(usual_spelling);
    bool marks_ends = false;
    for (const std::string& label : labels) {
      const Tag tag = chunks::parse(label).value_or(Tag{});
      spelling[places.find(tag.place)] = tag.letter;
      if (!tag.type.empty())
        spelling.replace(separator_at, 2, {tag.separator, tag.has_type_first ? type_first : type_last});
      marks_ends = marks_ends || tag.ends();
    }
    std::ptrdiff_t lead_of_b = 0;
    for (const Example& x : examples) {
      for (const Chunk& chunk : find(std::span(x.labels, x.lines))) {
        if (chunk.first == 0 || x.labels[chunk.first - 1] != unknown_label)
          lead_of_b += chunks::parse(x.labels[chunk.first]).value_or(Tag{}).place == 'B' ? 1 : -1;
      }
    }
    return {marks_ends ? Kind::iobes : lead_of_b >= 0 ? Kind::iob2 : Kind::iob1, spelling};
  }

  static Scheme parse(std::string_view text) {
    // What the text leaves out is spelt as usual.
    const std::string_view given = text.substr(1, usual_spelling.size());
    return {static_cast<Kind>(text.at(0) - '0'), std::string(given).append(usual_spelling.substr(given.size()))};
  }
  std::string text() const { return std::to_string(static_cast<int>(kind_)) + spelling_; }
  std::string outside() const { return {spelling_[places.find('O')]}; }

  /// The tag of position t of a chunk, which may come right after another of its type.
  std::string tag(const Chunk& chunk, std::size_t t, bool follows_its_type) const {
    const bool is_first = t == chunk.first && (kind_ != Kind::iob1 || follows_its_type);
    const bool is_last = t == chunk.last && kind_ == Kind::iobes;
    const char place = is_first ? (is_last ? 'S' : 'B') : (is_last ? 'E' : 'I');
    std::string letter{spelling_[places.find(place)]};
    if (chunk.type.empty()) return letter;
    const std::string type(chunk.type);
    return spelling_.back() == type_first ? type + spelling_[separator_at] + letter
                                          : letter + spelling_[separator_at] + type;
  }

  /// The tags of `length` positions. Those outside the chunks get `elsewhere`.
  std::vector<std::string> spell(const std::vector<Chunk>& chunks, std::size_t length,
                                 const std::string& elsewhere) const {
    std::vector<std::string> tags(length, elsewhere);
    for (std::size_t c = 0; c < chunks.size(); ++c) {
      const bool follows = c > 0 && chunks[c - 1].last + 1 == chunks[c].first && chunks[c - 1].type == chunks[c].type;
      for (std::size_t t = chunks[c].first; t <= chunks[c].last; ++t) tags[t] = tag(chunks[c], t, follows);
    }
    return tags;
  }

  /// Whether `next` may come after `last`. The ends of a sentence count as outside.
  bool allows(Tag last, Tag next) const {
    const bool is_open = !last.is_outside() && !last.ends();
    const bool has_same_type = is_open && last.type == next.type;
    const bool continues = !next.is_outside() && !next.starts();
    if (kind_ == Kind::iob1) return !next.starts() || has_same_type;
    return continues ? has_same_type : kind_ == Kind::iob2 || !is_open;
  }

  /// Likewise for two labels. One that is no tag, such as the empty one, counts as outside.
  bool allows(std::string_view last, std::string_view next) const {
    return allows(chunks::parse(last).value_or(Tag{}), chunks::parse(next).value_or(Tag{}));
  }

  /// An example's tags as this scheme spells the chunks that conlleval reads in them.
  std::vector<std::string> mended(const Example& x) const {
    return spell(find(std::span(x.labels, x.lines)), x.lines, outside());
  }

 private:
  static constexpr std::string_view places = "BIESO";
  static constexpr std::size_t separator_at = places.size();
  static constexpr char type_first = '<', type_last = '>';
  static constexpr std::string_view usual_spelling = "BIESO->";

  Scheme(Kind kind, std::string spelling) : kind_(kind), spelling_(std::move(spelling)) {}

  Kind kind_;
  std::string spelling_;  // the file's letters for the places, its separator, and where it puts the type
};

}  // namespace ssvm::chunks
