import { closestCenter, DndContext, PointerSensor, useSensor, useSensors } from '@dnd-kit/core';
import { arrayMove, SortableContext, useSortable } from '@dnd-kit/sortable';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

function Task({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const style = {
    padding: 12,
    transition,
    transform: transform && `translate3d(${transform.x}px, ${transform.y}px, 0)`,
  };
  return (
    <div id={id} ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

function Tasks() {
  const [tasks, setTasks] = useState(['Plan', 'Build', 'Test', 'Ship']);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 8 } }));
  const move = ({ active, over }) => setTasks(arrayMove(tasks, tasks.indexOf(active.id), tasks.indexOf(over.id)));
  Object.assign(window, { tasks });
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={move}>
      <SortableContext items={tasks}>
        {tasks.map((id) => (
          <Task key={id} id={id} />
        ))}
      </SortableContext>
      <button type="button" onClick={() => setTasks([])}>
        Clear
      </button>
    </DndContext>
  );
}

createRoot(document.querySelector('main')).render(<Tasks />);
