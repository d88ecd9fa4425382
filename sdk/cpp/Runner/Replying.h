// What the worlds of all games share: walls, drawings and the reply.
using GameWorld::Strategy::Point;
using GameWorld::Strategy::Wall;

constexpr std::size_t MostNotes = 256;

struct WallDTO { double X, Y, Angle, Length, Width; };
struct ControlHeader { std::int32_t TotalUnits, IsCrashed; char Name[31]; char Padding; };
struct UnitControlDTO { double Controls[2]; bool Flags[4]; std::int32_t UnitId; };
struct ReplyExtra { std::int32_t Tick, TotalNotes; };
struct NoteDTO { std::int32_t Kind; std::uint32_t Colour; double A, B, C, D; char Text[48]; };

static_assert(sizeof(ControlHeader) == 40 && sizeof(UnitControlDTO) == 24 && sizeof(NoteDTO) == 88);

// Copies as much as fits before a closing zero, and never part of a character.
template <std::size_t Size>
void CopyText(char (&to)[Size], const std::string& text) {
    std::size_t length = std::min(text.size(), Size - 1);
    while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
    std::memcpy(to, text.data(), length);
}

std::vector<Wall> ReadWalls(Link& link, int count) {
    std::vector<Wall> walls;
    for (int i = 0; i < count; ++i) {
        const auto wall = link.Read<WallDTO>();
        walls.push_back({{{wall.X, wall.Y}, wall.Angle}, wall.Length, wall.Width});
    }
    return walls;
}

template <class Interface>
class Replying : public Interface {
public:
    Interface* Shown() { return this; }

    void WriteReply(std::string& bytes, const std::string& name, bool isCrashed) const {
        ControlHeader control{static_cast<std::int32_t>(controls_.size()), isCrashed, {}, 0};
        CopyText(control.Name, name);
        const ReplyExtra extra{this->Tick(), static_cast<std::int32_t>(notes_.size())};
        const std::size_t length = sizeof control + controls_.size() * sizeof(UnitControlDTO) +
                                   sizeof extra + notes_.size() * sizeof(NoteDTO);
        const FrameHeader frame{static_cast<std::uint32_t>(length), Reply};
        bytes.clear();
        Append(bytes, &frame), Append(bytes, &control), Append(bytes, controls_.data(), controls_.size());
        Append(bytes, &extra), Append(bytes, notes_.data(), notes_.size());
    }

    void DrawLine(Point from, Point to, std::uint32_t colour) override { Note({1, colour, from.X, from.Y, to.X, to.Y, {}}, ""); }
    void DrawCircle(Point at, double radius, std::uint32_t colour) override { Note({2, colour, at.X, at.Y, radius, 0, {}}, ""); }
    void DrawText(Point at, const std::string& text, std::uint32_t colour) override { Note({3, colour, at.X, at.Y, 0, 0, {}}, text); }
    void Plot(const std::string& name, double value) override { Note({4, 0, value, 0, 0, 0, {}}, name); }

protected:
    void BeginReply() { controls_.clear(), notes_.clear(); }

    UnitControlDTO& ControlOf(int id) {
        for (UnitControlDTO& control : controls_) {
            if (control.UnitId == id) return control;
        }
        throw std::invalid_argument("unit " + std::to_string(id) + " is not yours: command those in Mine()");
    }

    void SetControls(int id, double first, double second) {
        ControlOf(id).Controls[0] = Power(first), ControlOf(id).Controls[1] = Power(second);
    }

    std::vector<UnitControlDTO> controls_;

private:
    double Power(double value) {
        if (!std::isnan(value)) return std::max(-1.0, std::min(1.0, value));
        if (!hasWarned_) std::puts("botfield: a motor command is NaN, which counts as 0");
        hasWarned_ = true;
        return 0;
    }

    void Note(NoteDTO note, const std::string& text) {
        CopyText(note.Text, text);
        if (notes_.size() < MostNotes && std::isfinite(note.A + note.B + note.C + note.D)) notes_.push_back(note);
    }

    std::vector<NoteDTO> notes_;
    bool hasWarned_ = false;
};
