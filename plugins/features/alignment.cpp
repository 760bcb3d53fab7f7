// Global alignment of two sequences. An output is its pairs of letters. Ψ counts each pair's
// letters, in either order, and the gaps in each sequence: one opening, and an extension for each further letter.
// Gaps before the first pair and after the last have weights of their own.
#include "alignment.hpp"

#include <set>

namespace {

using namespace alignment;

constexpr std::array metrics{ssvm::Metric{"pair_recall", 1, 0}};

class Alignment {
 public:
  static constexpr ssvm::About about{
      .name = "alignment",
      .help = "pairs of letters of two sequences, with learnt substitutions and affine gaps",
      .usual_loss = "missed",
      .suits = SSVM_ALIGNMENTS};

  static ssvm::Fitted fit(const ssvm::Options& /*options*/, std::span<const ssvm::Example> examples) {
    std::set<std::string_view> seen;
    for (const ssvm::Example& x : examples) {
      for (const std::size_t line : {0, 1}) std::ranges::copy(sequence_of(x, line), std::inserter(seen, seen.end()));
    }
    ssvm::Labels alphabet;
    for (const std::string_view letter : seen) alphabet.add(letter);
    return {alphabet};
  }

  explicit Alignment(const ssvm::Setup& setup) : alphabet_(setup.labels) {
    for (std::size_t byte = 0; byte < by_byte_.size(); ++byte)
      by_byte_[byte] = alphabet_.find(std::string(1, static_cast<char>(byte)));
  }

  ssvm::Layout layout() const {
    return {.structure = "alignment",
            .constant = {"substitution", std::max<std::size_t>(alphabet_.size(), gap_weights), alphabet_.size() + 1},
            .flags = SSVM_ITEMS,
            .metric_count = metrics.size(),
            .metrics = metrics.data()};
  }

  static ssvm::Shape shape(const ssvm::Example& x) {
    const std::size_t n = sequence_of(x, 0).size();
    const std::size_t m = sequence_of(x, 1).size();
    return ssvm::item_shape(n * m, std::min(n, m));
  }

  static void truth(const ssvm::Case& task, ssvm::ItemList& y) {
    const auto upper = letters_of(task.example.labels[0]);
    const auto lower = letters_of(task.example.labels[1]);
    const std::size_t m = sequence_of(task.example, 1).size();
    std::size_t i = 0;
    std::size_t j = 0;
    for (std::size_t column = 0; column < std::min(upper.size(), lower.size()); ++column) {
      if (upper[column] != "-" && lower[column] != "-") y.add(i * m + j);
      i += upper[column] != "-" ? 1 : 0;
      j += lower[column] != "-" ? 1 : 0;
    }
  }

  void terms(const ssvm::Case& task, ssvm::ConstOutput y, ssvm::Terms psi) const {
    const std::vector<std::int32_t> a = codes_of(task.example, 0);
    const std::vector<std::int32_t> b = codes_of(task.example, 1);
    std::array<double, gap_weights> gaps{};
    const auto add_gap = [&](std::size_t length, bool is_end) {
      if (length == 0) return;
      gaps[is_end ? end_open : gap_open] += 1;
      gaps[is_end ? end_extend : gap_extend] += static_cast<double>(length - 1);
    };
    std::size_t next_i = 0;
    std::size_t next_j = 0;
    for (const std::size_t item : y) {
      const std::size_t i = item / b.size();
      const std::size_t j = item % b.size();
      add_gap(i - next_i, next_i == 0);
      add_gap(j - next_j, next_i == 0);
      if (a[i] != SSVM_UNSEEN && b[j] != SSVM_UNSEEN) psi.constant(std::min(a[i], b[j]), std::max(a[i], b[j]));
      next_i = i + 1;
      next_j = j + 1;
    }
    add_gap(a.size() - next_i, true);
    add_gap(b.size() - next_j, true);
    for (std::size_t weight = 0; weight < gaps.size(); ++weight) psi.constant(alphabet_.size(), weight, gaps[weight]);
  }

  /// A letter that training never saw scores 0 with any other.
  void potentials(const ssvm::Scores& theta, const ssvm::Potentials& phi) const {
    const std::vector<std::int32_t> a = codes_of(phi.example, 0);
    const std::vector<std::int32_t> b = codes_of(phi.example, 1);
    std::vector<const double*> row_of(alphabet_.size());  // the first that each letter has filled
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (a[i] == SSVM_UNSEEN) continue;
      double* const row = &phi.item(i * b.size());
      if (row_of[a[i]] != nullptr) {
        std::copy_n(row_of[a[i]], b.size(), row);
        continue;
      }
      row_of[a[i]] = row;
      for (std::size_t j = 0; j < b.size(); ++j) {
        if (b[j] != SSVM_UNSEEN) row[j] = theta.constant(std::min(a[i], b[j]), std::max(a[i], b[j]));
      }
    }
  }

  static bool allows(const ssvm::Case& task, ssvm::ConstOutput y) {
    const std::size_t m = sequence_of(task.example, 1).size();
    const auto cross = [&](std::size_t first, std::size_t second) {
      return first / m == second / m || first % m >= second % m;
    };
    return std::ranges::adjacent_find(y, cross) == y.end();
  }

  static void spell(const ssvm::Case& task, ssvm::ConstOutput y, const ssvm::Sink& sink) {
    const std::array sequences{sequence_of(task.example, 0), sequence_of(task.example, 1)};
    std::array<std::string, 2> lines;
    std::array<std::size_t, 2> next{};
    const auto skip_to = [&](std::array<std::size_t, 2> places) {
      for (const std::size_t side : {0, 1}) {
        for (; next[side] < places[side]; ++next[side]) {
          lines[side] += sequences[side][next[side]];
          lines[1 - side] += '-';
        }
      }
    };
    for (const std::size_t item : y) {
      skip_to({item / sequences[1].size(), item % sequences[1].size()});
      for (const std::size_t side : {0, 1}) lines[side] += sequences[side][next[side]++];
    }
    skip_to({sequences[0].size(), sequences[1].size()});
    for (const std::string& line : lines) sink.text(line);
  }

  static void measure(const ssvm::Case& task, const ssvm::Scores& /*theta*/, ssvm::ConstOutput y, ssvm::Ratio* ratios) {
    const auto is_found = [&](std::int32_t item) { return std::ranges::binary_search(y, item); };
    ratios[0] = {static_cast<double>(std::ranges::count_if(task.truth, is_found)),
                 static_cast<double>(task.truth.size())};
  }

  const char* remark(const ssvm::Case& task) const {
    const auto has_unseen = [&](std::size_t line) {
      return std::ranges::count(codes_of(task.example, line), SSVM_UNSEEN) > 0;
    };
    return has_unseen(0) || has_unseen(1) ? "a letter was not seen in training, and scores 0 with any other" : nullptr;
  }

 private:
  std::vector<std::int32_t> codes_of(const ssvm::Example& x, std::size_t line) const {
    std::vector<std::int32_t> codes;
    for (const std::string_view letter : sequence_of(x, line))
      codes.push_back(letter.size() == 1 ? by_byte_[static_cast<unsigned char>(letter[0])] : alphabet_.find(letter));
    return codes;
  }

  ssvm::Labels alphabet_;
  std::array<std::int32_t, 256> by_byte_{};
};

}  // namespace

SSVM_EXPORT(ssvm::features<Alignment>())
