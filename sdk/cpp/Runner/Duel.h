// The duel's world, which is filled from its messages.
namespace Duel {

using namespace GameWorld::Strategy;
namespace wire = messages::duel;

static_assert(static_cast<int>(PickupKind::Health) == wire::PickupKind::Health);
static_assert(static_cast<int>(PickupKind::Reload) == wire::PickupKind::Reload);
static_assert(static_cast<int>(PickupKind::Shield) == wire::PickupKind::Shield);

// Fills a body from its motion, and from its UnitDTO or ObstacleDTO.
template <class Dto>
void SetBody(Body& body, const Dto& dto, const wire::MotionDTO& motion) {
    body.Id = dto.Id;
    body.X = dto.X, body.Y = dto.Y;
    body.Angle = dto.Angle;
    body.Radius = dto.Radius;
    body.VX = motion.VX, body.VY = motion.VY;
    body.Spin = motion.Spin;
    body.Raw = {{motion.RawX, motion.RawY}, motion.RawAngle};
    body.RawAge = motion.RawAge;
}

class World final : public Navigation::WheeledHelpers<BaseWorld<IWorld, wire::UnitControlDTO>, Unit> {
public:
    void ReadStart(RecordReader payload) {
        wire::Start start;
        start.ReadFrom(payload);
        const wire::StartHeader& header = start.Header;
        rules_.Seed = header.Seed;
        rules_.Health = header.Health;
        rules_.Reload = header.ReloadTicks;
        rules_.FullCharge = header.FullChargeTicks;
        rules_.Damage = header.Damage;
        rules_.Tick = header.TickSeconds;
        rules_.Duration = header.Duration;
        rules_.Wheelbase = header.Wheelbase;
        rules_.TopSpeed = header.TopSpeed;
        rules_.Walls = WallsFrom(start.Walls);
        rules_.ShotSpeed = start.ShotSpeed;
        rules_.ChargeExponent = start.ChargeExponent;
        rules_.RimDamage = start.RimDamage;
        rules_.SideDamage = start.SideDamage;
        rules_.ZonePeriod = start.ZonePeriod;
        rules_.ZoneDrain = start.ZoneDrain;
    }

    // Returns false when the match is over.
    bool ReadState(RecordReader payload) {
        state_.ReadFrom(payload);
        UpdateBodies();
        UpdateItems();
        mine_.clear();
        enemies_.clear();
        BeginReply();
        for (const Unit& unit : units_) {
            if (unit.Team == Team()) AddControl(unit.Id);
            if (unit.Health > 0) (unit.Team == Team() ? mine_ : enemies_).push_back(unit);
        }
        if (state_.Header.IsFinished) gunUse_.Review(rules_.FullCharge);
        return !state_.Header.IsFinished;
    }

    const Unit& Me() const override { return mine_.empty() ? units_.at(controls_.at(0).UnitId) : mine_[0]; }
    const Unit& Enemy() const override {
        const Unit* nearest = &enemies_.at(0);
        for (const Unit& enemy : enemies_) {
            if (Me().DistanceTo(enemy) < Me().DistanceTo(*nearest)) nearest = &enemy;
        }
        return *nearest;
    }
    const std::vector<Unit>& Mine() const override { return mine_; }
    const std::vector<Unit>& Enemies() const override { return enemies_; }
    const std::vector<Unit>& Units() const override { return units_; }
    const std::vector<Body>& Obstacles() const override { return obstacles_; }
    const std::vector<Shot>& Shots() const override { return shots_; }
    const std::vector<Pickup>& Pickups() const override { return pickups_; }
    const ControlZone& Zone() const override { return zone_; }
    int Tick() const override { return state_.Header.Tick; }
    double Time() const override { return state_.Clock.Time; }
    double TimeLeft() const override { return state_.Clock.TimeLeft; }
    int Team() const override { return state_.Header.CurrentTeam; }
    double Width() const override { return state_.Header.Width; }
    double Height() const override { return state_.Header.Height; }
    const GameWorld::Strategy::Rules& Rules() const override { return rules_; }

    void Drive(const Unit& unit, double left, double right) override {
        CheckMotorScale(left, right);
        ControlOf(unit.Id).LeftControl = ClampCommand(left);
        ControlOf(unit.Id).RightControl = ClampCommand(right);
    }
    void StartCharging(const Unit& unit) override {
        ControlOf(unit.Id).IsStartCharging = true;
        gunUse_.NoteCharging();
    }
    void Fire(const Unit& unit) override {
        ControlOf(unit.Id).Fire = true;
        gunUse_.NoteFire(unit.Charge);
    }

private:
    void UpdateBodies() {
        units_.resize(state_.Units.Count());
        for (std::size_t i = 0; i < units_.size(); ++i) {
            const auto dto = state_.Units[i];
            const auto effects = state_.Effects[i];
            Unit& unit = units_[i];
            SetBody(unit, dto, state_.UnitMotions[i]);
            unit.Team = dto.TeamId;
            unit.Health = dto.HP;
            unit.Charge = dto.Charge;
            unit.Shield = effects.Shield;
            unit.FastReload = effects.FastReload;
            unit.Heading = state_.Headings[i];
        }
        obstacles_.resize(state_.Obstacles.Count());
        for (std::size_t i = 0; i < obstacles_.size(); ++i) {
            SetBody(obstacles_[i], state_.Obstacles[i], state_.ObstacleMotions[i]);
        }
    }

    void UpdateItems() {
        const wire::ZoneDTO& zone = state_.Zone;
        zone_ = {{zone.X, zone.Y}, zone.Radius, zone.Holder, zone.TimeLeft, {zone.NextX, zone.NextY}};
        shots_.resize(state_.Shots.Count());
        for (std::size_t i = 0; i < shots_.size(); ++i) {
            const auto dto = state_.Shots[i];
            shots_[i] = {{{dto.X, dto.Y}, std::atan2(dto.VY, dto.VX)}, dto.VX, dto.VY, dto.TeamId, dto.Damage};
        }
        pickups_.resize(state_.Pickups.Count());
        for (std::size_t i = 0; i < pickups_.size(); ++i) {
            const auto dto = state_.Pickups[i];
            pickups_[i] = {{dto.X, dto.Y}, dto.Radius, dto.TimeLeft, static_cast<PickupKind>(dto.Kind)};
        }
    }

    GameWorld::Strategy::Rules rules_;
    wire::State state_;
    std::vector<Unit> units_, mine_, enemies_;
    std::vector<Body> obstacles_;
    std::vector<Shot> shots_;
    std::vector<Pickup> pickups_;
    ControlZone zone_;
    GunUse gunUse_;
};

}  // namespace Duel
