#include "readers/text_file.hpp"

#include <algorithm>
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <boost/iostreams/filtering_stream.hpp>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <system_error>
#include <utility>

#include "data/limits.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

namespace io = boost::iostreams;
constexpr std::streamsize block_bytes = 1 << 18;

/// A stream's first bytes are read to tell its compression; a pipe cannot be rewound, so they are replayed.
struct Replay : io::source {
  std::streamsize read(char* target, std::streamsize wanted) {
    auto count = static_cast<std::streamsize>(head.copy(target, wanted));
    head.erase(0, count);
    count += rest->read(target + count, wanted - count).gcount();
    if (rest->bad()) throw std::system_error(errno, std::generic_category());
    return count > 0 ? count : -1;
  }

  std::string head;
  std::istream* rest;
};

std::unique_ptr<std::istream> decompressed(std::istream& raw, std::string head = {}) {
  std::string more(6, '\0');
  head.append(more.data(), raw.read(more.data(), std::ssize(more)).gcount());
  auto stream = std::make_unique<io::filtering_istream>();
  if (head.starts_with("\x1f\x8b")) stream->push(io::gzip_decompressor(15, block_bytes), block_bytes);
  if (head.starts_with("BZh") && head.find("1A") == 4) stream->push(io::bzip2_decompressor(), block_bytes);
  if (head.starts_with("\3757zXZ")) stream->push(io::lzma_decompressor(block_bytes), block_bytes);
  stream->push(Replay{{}, head, &raw}, block_bytes);
  stream->exceptions(std::ios::badbit);  // or a truncated archive looks like a short file
  return stream;
}

void unify_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

TextFile::TextFile(std::string path, const std::string& encoding, std::string head) : name_(std::move(path)) {
  if (name_ == "-") {
    name_ = "standard input";
    bytes_ = decompressed(std::cin, std::move(head));
  } else {
    file_.open(name_, std::ios::binary);
    if (!file_) refuse("{}: {}", name_, std::generic_category().message(errno));
    if (std::filesystem::is_directory(name_)) refuse("{}: this is a folder, not a file", name_);
    bytes_ = decompressed(file_);
  }
  start(encoding);
}

TextFile::TextFile(std::string name, std::string text, std::size_t first_line)
    : name_(std::move(name)), bytes_(std::make_unique<std::istringstream>(std::move(text))), line_(first_line) {
  start("utf-8");
}

void TextFile::start(const std::string& encoding) {
  encoding_ = encoding;
  if (lower_case(encoding) != "utf-8") decoder_.emplace(encoding);
  read_more();
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (unfinished_.starts_with(byte_order_mark)) unfinished_.erase(0, byte_order_mark.size());
}

void TextFile::read_block(std::string& bytes) {
  const std::size_t old_size = bytes.size();
  bytes.resize(old_size + block_bytes);
  try {
    bytes.resize(old_size + bytes_->read(bytes.data() + old_size, block_bytes).gcount());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    refuse("{}:{}: the file is truncated or damaged from about here ({})", name_, line_, error.what());
  }
}

bool TextFile::read_more() {
  const std::size_t old_size = unfinished_.size();
  if (!decoder_) read_block(unfinished_);
  // A block may hold no whole character.
  for (bool is_open = decoder_.has_value(); is_open && unfinished_.size() == old_size;) {
    std::string block;
    read_block(block);
    if (!decoder_->add(block, unfinished_))
      refuse_encoding(fmt::format("{}:{}", name_, line_ + std::ranges::count(unfinished_, '\n')), encoding_);
    is_open = !block.empty();
  }
  return unfinished_.size() > old_size;
}

void TextFile::prepare_lines() {
  if (!ready_.empty()) return;
  std::size_t end = 0;
  for (std::size_t searched = 0; end == 0;) {
    if (!read_more()) {
      end = unfinished_.size();
      break;
    }
    // The last byte waits, as it may be the first half of \r\n.
    const std::string_view fresh = std::string_view(unfinished_).substr(searched, unfinished_.size() - 1 - searched);
    if (const std::size_t last = fresh.find_last_of("\r\n"); last != std::string_view::npos) {
      end = searched + last + (unfinished_.compare(searched + last, 2, "\r\n") == 0 ? 2 : 1);
    } else if (unfinished_.size() > limits::line_bytes) {
      refuse("{}:{}: the line is longer than the limit of {} bytes", name_, line_, limits::line_bytes);
    }
    searched += fresh.size();
  }
  ready_ = std::exchange(unfinished_, unfinished_.substr(end));
  ready_.resize(end);
  unify_line_ends(ready_);
  if (const std::size_t zero = ready_.find('\0'); zero != std::string::npos) {
    const auto line = line_ + std::ranges::count(std::string_view(ready_).substr(0, zero), '\n');
    refuse_encoding(fmt::format("{}:{}", name_, line), "UTF-8");
  }
}

std::string_view TextFile::preview() {
  prepare_lines();
  return ready_;
}

std::string TextFile::next_lines() {
  prepare_lines();
  for (std::string_view lines = ready_; !lines.empty(); ++line_) hash_ = hash(take_line(lines), hash_);
  return std::exchange(ready_, {});
}

std::string TextFile::rest() {
  std::string text;
  for (std::string lines = next_lines(); !lines.empty(); lines = next_lines()) text += lines;
  return text;
}

}  // namespace ssvm
