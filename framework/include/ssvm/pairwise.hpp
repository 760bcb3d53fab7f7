// Fills tiles for a kernel that gives one value at a time: of two rows, of two strings, or of what it has prepared of
// those.
#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <ssvm/rows.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ssvm::detail {

template <class T, class Argument>
concept Compares = requires(const T& kernel, Argument x) { kernel.value(x, x); };
/// Beside a `value` of rows, `prepare` is only a helper of the kernel's own.
template <class T, class Argument>
concept Prepares =
    !Compares<T, Row> && requires(const T& kernel, Argument x) { kernel.value(kernel.prepare(x), kernel.prepare(x)); };
template <class T>
concept TakesText =
    !Compares<T, Row> && !Prepares<T, Row> && (Prepares<T, std::string_view> || Compares<T, std::string_view>);

inline std::string text_of(Row row) {
  std::string text(row.size, '\0');
  for (std::size_t k = 0; k < row.size; ++k) text[k] = static_cast<char>(static_cast<unsigned char>(row.value[k] - 1));
  return text;
}

template <class T>
class Pairwise {
 public:
  void fill(const T& kernel, const Tile& tile) const {
    if constexpr (Prepares<T, Row> || Prepares<T, std::string_view>) {
      fill_from(
          tile, [&](Row row) { return prepared(kernel, row); },
          [&](const auto& a, const auto& b) { return kernel.value(a->value, b->value); });
    } else if constexpr (TakesText<T>) {
      fill_from(tile, text_of, [&](std::string_view a, std::string_view b) { return kernel.value(a, b); });
    } else {
      fill_by_pairs(tile, [&](Row a, Row b) { return kernel.value(a, b); });
    }
  }

 private:
  /// A stream of predictions brings ever more examples, so all are dropped once their keys take so many bytes.
  static constexpr std::size_t most_bytes = std::size_t{1} << 22U;
  static constexpr std::size_t bytes_per_entry = 128;

  template <class Convert, class Value>
  static void fill_from(const Tile& tile, const Convert& convert, const Value& value) {
    std::vector<decltype(convert(Row{}))> rows;
    rows.reserve(tile.row_count);
    for (const Row row : std::span(tile.rows, tile.row_count)) rows.push_back(convert(row));
    for (std::size_t q = 0; q < tile.query_count; ++q) {
      const auto query = convert(tile.queries[q]);
      for (std::size_t j = 0; j < rows.size(); ++j) tile.values[q][j] = value(query, rows[j]);
    }
  }

  /// What `prepare` returns may point into its argument, so it is kept beside a copy of that.
  static auto prepare(const T& kernel, Row row) {
    if constexpr (Prepares<T, Row>) {
      struct Kept {
        Kept(const T& kernel, Row row)
            : columns(row.column, row.column + row.size),
              values(row.value, row.value + row.size),
              value(kernel.prepare(Row{columns.data(), values.data(), row.size})) {}
        std::vector<std::uint32_t> columns;
        std::vector<double> values;
        decltype(std::declval<const T&>().prepare(Row{})) value;
      };
      return std::make_shared<const Kept>(kernel, row);
    } else {
      struct Kept {
        Kept(const T& kernel, Row row) : text(text_of(row)), value(kernel.prepare(std::string_view(text))) {}
        std::string text;
        decltype(std::declval<const T&>().prepare(std::string_view())) value;
      };
      return std::make_shared<const Kept>(kernel, row);
    }
  }

  static std::string key_of(Row row) {
    if constexpr (TakesText<T>) return text_of(row);
    std::string key;
    for (std::size_t k = 0; k < row.size; ++k) {
      if (row.value[k] == 0) continue;
      key.append(reinterpret_cast<const char*>(&row.column[k]), sizeof *row.column);
      key.append(reinterpret_cast<const char*>(&row.value[k]), sizeof *row.value);
    }
    return key;
  }

  std::shared_ptr<const void> find(const std::string& key) const {
    const std::shared_lock lock(mutex_);
    const auto found = kept_.find(key);
    return found != kept_.end() ? found->second : nullptr;
  }

  auto prepared(const T& kernel, Row row) const {
    using Pointer = decltype(prepare(kernel, row));
    const std::string key = key_of(row);
    if (const auto found = find(key)) return std::static_pointer_cast<typename Pointer::element_type>(found);
    Pointer made = prepare(kernel, row);
    const std::scoped_lock lock(mutex_);
    if (bytes_ > most_bytes) {
      kept_.clear();
      bytes_ = 0;
    }
    bytes_ += key.size() + bytes_per_entry;
    kept_.emplace(key, made);
    return made;
  }

  mutable std::shared_mutex mutex_;
  mutable std::unordered_map<std::string, std::shared_ptr<const void>> kept_;
  mutable std::size_t bytes_ = 0;
};

}  // namespace ssvm::detail
