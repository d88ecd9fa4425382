// A first strategy. It drives at the enemy and fires, which is enough to beat `idle`.
// The editor's Reference lists all that it can see and do, as does Common/IWorld.h.
// GAME = "duel"
#include <cmath>

#include "Common/IWorld.h"

using namespace GameWorld::Strategy;

namespace Client {
namespace Strategy {

class Player {
public:
    // Called 50 times a second. To remember something between ticks, add a member to this class.
    void Move(IWorld* world) {
        const Unit& me = world->Me();
        const Unit& enemy = world->Enemy();
        const double error = me.AngleTo(enemy);

        // Turn toward the enemy. Its pose is a prediction, so the camera's delay does no harm.
        // A motor needs over 0.1 to move at all. These never reverse, which spares their gears.
        const double turn = std::abs(error) > 0.04 ? error + std::copysign(0.15, error) : 0.0;
        const double forward = std::abs(error) < 0.5 && me.DistanceTo(enemy) > 0.25 ? 0.6 : 0.0;
        world->Drive(me, std::fmax(forward - turn, 0.0), std::fmax(forward + turn, 0.0));

        // Damage grows with the square of the charge. This fires too early, and even into obstacles.
        world->StartCharging(me);
        if (std::abs(me.AimError(enemy)) < 0.05 && me.Charge > 0.8 * world->Rules().FullCharge) {
            world->Fire(me);
        }

        // Only you see these. Whatever you print goes to the log.
        world->DrawLine(me, enemy);
        world->Plot("aim error", me.AimError(enemy));
    }
};

}  // namespace Strategy
}  // namespace Client
