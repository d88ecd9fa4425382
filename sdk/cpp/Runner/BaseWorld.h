// What the worlds of all games share: walls, drawings, commands and the reply.
using GameWorld::Strategy::Point;
using GameWorld::Strategy::Wall;

// The most notes in one reply. Later ones are dropped.
constexpr std::size_t MaxNotes = 256;

std::vector<Wall> WallsFrom(RecordList<messages::WallDTO> records) {
    std::vector<Wall> walls;
    for (std::size_t i = 0; i < records.Count(); ++i) {
        const auto dto = records[i];
        walls.push_back({{{dto.X, dto.Y}, dto.Angle}, dto.Length, dto.Width});
    }
    return walls;
}

// Implements the shared part of a game's IWorld. Control is that game's record of one unit's command.
template <class Interface, class Control>
class BaseWorld : public Interface {
public:
    Interface* AsInterface() { return this; }

    // Adds the payload of this tick's reply to the end of `bytes`.
    void AppendReply(std::string& bytes, const std::string& name) const {
        messages::Reply<Control> reply;
        reply.Header.TotalUnits = static_cast<std::int32_t>(controls_.size());
        reply.Header.IsCrashed = false;
        CopyText(reply.Header.Name, name);
        reply.Controls = controls_;
        reply.Extra.Tick = this->Tick();
        reply.Extra.TotalNotes = static_cast<std::int32_t>(notes_.size());
        reply.Notes = notes_;
        reply.AppendTo(bytes);
    }

    void DrawLine(Point from, Point to, std::uint32_t colour) override { AddNote(messages::NoteKind::Line, colour, from, to, ""); }
    void DrawCircle(Point at, double radius, std::uint32_t colour) override { AddNote(messages::NoteKind::Circle, colour, at, {radius, 0}, ""); }
    void DrawText(Point at, const std::string& text, std::uint32_t colour) override { AddNote(messages::NoteKind::Text, colour, at, {}, text); }
    void Plot(const std::string& name, double value) override { AddNote(messages::NoteKind::Plot, 0, {value, 0}, {}, name); }

protected:
    // Forgets the last tick's commands and notes.
    void BeginReply() {
        controls_.clear();
        notes_.clear();
    }

    // Adds a command of all zeros for one of the strategy's units, and returns it.
    Control& AddControl(int id) {
        Control& control = controls_.emplace_back();
        control.UnitId = id;
        return control;
    }

    // Returns a unit's command. Throws if the unit is not the strategy's.
    Control& ControlOf(int id) {
        for (Control& control : controls_) {
            if (control.UnitId == id) return control;
        }
        throw std::invalid_argument("unit " + std::to_string(id) + " is not yours: command those in Mine()");
    }

    // Clamps a motor command to the range from -1 to 1. NaN becomes 0, with one warning a match.
    double ClampCommand(double value) {
        if (!std::isnan(value)) return std::max(-1.0, std::min(1.0, value));
        Warn("a motor command is NaN, which counts as 0");
        return 0;
    }

    // Warns of motor commands that were meant for another scale, such as 0 to 255. A controller's
    // output may pass 1 too, but is seldom whole.
    static void CheckMotorScale(double first, double second) {
        constexpr double WholeLimit = 5, PairLimit = 10;
        const auto isWhole = [](double value) { return std::abs(value) >= WholeLimit && std::fmod(value, 1) == 0; };
        if (isWhole(first) || isWhole(second) || (first * second > 0 && std::min(std::abs(first), std::abs(second)) >= PairLimit)) {
            Warn("motor commands run from -1 to 1, so this is cut to full power. Write 1 for full speed, and 0.5 for half");
        }
    }

    std::vector<Control> controls_;

private:
    // `ab` and `cd` are the note's four numbers, A to D.
    void AddNote(std::int32_t kind, std::uint32_t colour, Point ab, Point cd, const std::string& text) {
        messages::NoteDTO note{};
        note.Kind = kind;
        note.Colour = colour;
        note.A = ab.X, note.B = ab.Y;
        note.C = cd.X, note.D = cd.Y;
        CopyText(note.Text, text);
        if (notes_.size() < MaxNotes && std::isfinite(note.A + note.B + note.C + note.D)) notes_.push_back(note);
    }

    std::vector<messages::NoteDTO> notes_;
};
