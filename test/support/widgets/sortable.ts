import Sortable from 'sortablejs';

Object.assign(window, { Sortable });
