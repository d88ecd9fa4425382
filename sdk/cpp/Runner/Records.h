// Reads and writes the records of a binary message. A record's bytes are those of its struct.

// Prints the message and ends the process at once.
[[noreturn]] void Quit(int status, const char* message) {
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(status);
}

// A view of records that lie one after another in memory that it doesn't own.
template <class Record>
class RecordList {
public:
    RecordList() = default;
    RecordList(const void* first, std::size_t count) : bytes_(static_cast<const char*>(first)), count_(count) {}
    RecordList(const std::vector<Record>& records) : RecordList(records.data(), records.size()) {}

    std::size_t Count() const { return count_; }
    const char* Bytes() const { return bytes_; }

    // Returns a copy, since a record in a frame may not be aligned.
    Record operator[](std::size_t index) const {
        Record record;
        std::memcpy(&record, bytes_ + index * sizeof record, sizeof record);
        return record;
    }

private:
    const char* bytes_ = nullptr;
    std::size_t count_ = 0;
};

// Reads the parts of a payload in order. What a newer botfield adds after the known ones is never read.
class RecordReader {
public:
    RecordReader(const char* payload, std::size_t size) : next_(payload), left_(size) {}

    template <class Record>
    void Read(Record& record) {
        std::memcpy(&record, Take(1, sizeof record), sizeof record);
    }

    template <class Record>
    void Read(RecordList<Record>& list, std::size_t count) {
        list = {Take(count, sizeof(Record)), count};
    }

private:
    const char* Take(std::size_t count, std::size_t size) {
        if (count > left_ / size) Quit(1, "The match sent a message that is too short.");
        const char* first = next_;
        next_ += count * size;
        left_ -= count * size;
        return first;
    }

    const char* next_;
    std::size_t left_;
};

// Adds a record to the end of `bytes`.
template <class Record>
void Append(std::string& bytes, const Record& record) {
    bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

// Adds a list of records to the end of `bytes`.
template <class Record>
void Append(std::string& bytes, const RecordList<Record>& list) {
    if (list.Count() > 0) bytes.append(list.Bytes(), list.Count() * sizeof(Record));
}

// Copies into a zeroed field as much text as fits before a closing zero, and never part of a character.
template <std::size_t Size>
void CopyText(char (&to)[Size], const std::string& text) {
    std::size_t length = std::min(text.size(), Size - 1);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
    std::memcpy(to, text.data(), length);
}
